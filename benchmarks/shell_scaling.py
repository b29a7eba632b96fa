"""Check that the model and every guard take linear time: 1 MB against 100 KB, for many shapes.

python benchmarks/shell_scaling.py [--kilobytes 100] [SHAPE...]
"""

import argparse
import gc
import sys
import time

from shell_guards import Guards, judge, load_guards

from hookfw.shell.effects import TooComplex

MAX_RATIO = 12
# Each is a start, a piece that is repeated, and an end.
SHAPES = {
    "list": ("", "git status && ls -la src; ", ""),
    "pipeline": ("curl a", " | sh", ""),
    "arguments": ("rm -rf", " build/a", ""),
    "word": ("echo ", "a'b'\"$c\"", ""),
    "heredoc": ("cat > a <<E\n", "some $text here\n", "E"),
    "heredocs": ("", "cat > a <<E\nb\nE\n", ""),
    "substitutions": ("echo", " $(ls a)", ""),
    "variables": ("x=a; ", "x=$x$x; ", "echo $x"),
    "appends": ("x=(); ", "x+=(a); ", 'echo "${x[@]}"'),
    "exports": ("", "export A=1 B=$A; ls; ", ""),
    "braces": ("echo ", "{a,b}", ""),
    "open braces": ("echo ", "{a,", ""),
    "loops": ("", "for a in 1 2 3; do for b in {1..9}; do ls $a$b; done; done; ", ""),
    "loop values": ("for a in", " b", "; do ls $a; done"),
    "functions": ("f() { ls; ls; }; ", "f; ", ""),
    "folders": ("", "cd a; git commit; cat b; ", ""),
    "branches": ("", "git switch -c a; git push; ", ""),
    "find": ("find .", " -name a -exec ls {} + -o", " -print"),
    "xargs": ("echo", " a", " | xargs -I{} cat {} {}"),
    "options": ("git commit", " -am a", ""),
    "redirections": ("ls", " >a", ""),
    "globs": ("cat", " /*/*/*", ""),
    "arithmetic": ("", "echo $((ls) ); ", ""),
    "bad-arithmetic": ("", "echo $((1+2)*3); ", ""),
    "nesting": ("", "$(", ""),
    "wrappers": ("env " * 90 + "ls", " a", ""),
    "conditions": ("", "if a; then x=b; else x=c; fi; rm -r $x ${y:-d}; ", ""),
    "elifs": ("if a; then :; ", "elif b; then x=c; ", "fi; ls $x"),
    "defaults": ("ls", " ${a:-b}", ""),
    "writes": ("", "echo a > b; cp b c; rm d; ", ""),
    "evals": ("", "eval 'ls a'; bash -c 'ls b'; ", ""),
    "sql": ("psql -c '", "select drop; ", "'"),
}


def seconds(shape: tuple[str, str, str], size: int, guards: Guards) -> tuple[float, str]:
    start, piece, end = shape
    text = start + piece * (size // len(piece)) + end
    gc.collect()
    before, note = time.process_time(), ""
    try:
        judge(text, guards)
    except TooComplex as error:
        note = str(error)
    return time.process_time() - before, note


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--kilobytes", type=int, default=100)
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as dispatch does
    guards, size, too_slow = load_guards(), options.kilobytes * 1000, False
    for name in options.shapes:
        # Ten small runs between two large ones: both sides meet the same noise.
        large, note = seconds(SHAPES[name], size * 10, guards)
        small = sum(seconds(SHAPES[name], size, guards)[0] for _ in range(10)) / 10
        large = (large + seconds(SHAPES[name], size * 10, guards)[0]) / 2
        too_slow |= large > MAX_RATIO * small and large > 0.1
        print(f"{name:15}{small:7.3f} s{large:7.3f} s{large / small:6.1f}x  {note}", flush=True)
    return too_slow


if __name__ == "__main__":
    sys.exit(main())
