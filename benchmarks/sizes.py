"""Whether ten times the input costs about ten times the time, through the settings command."""

import tempfile

from measure import interleave, target
from workbench import ALL_GUARDS, Workbench, bash

CODE = 'def handler_{n}(request):\n    token = request.headers["key-{n}"]  # see /docs/{n}\n'
STEP = 'cd "src/{n}" && grep -rn "name $HOME" . | sort -u > out-{n}.txt; cd ../..\n'


def text(template: str, size: int) -> str:
    return "".join(template.format(n=n) for n in range(size // len(template)))


def write(size: int) -> dict:
    content = text(CODE, size)
    return {"tool_name": "Write", "tool_input": {"file_path": "big.py", "content": content}}


def output(size: int) -> dict:
    response = {"stdout": text(CODE, size), "stderr": ""}
    return {**bash("cat big.py"), "hook_event_name": "PostToolUse", "tool_response": response}


def command(size: int) -> dict:
    return bash(text(STEP, size))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(folder)
        project = bench.installed("guards", ALL_GUARDS)
        for make, size in ((write, 10**6), (output, 10**6), (command, 10**5)):
            small, large = (
                bench.event(f"{make.__name__}, {bytes_ // 1000:,} KB", project, make(bytes_))
                for bytes_ in (size, size * 10)
            )
            interleave([small, large], 7)
            target("ten times the size", large.median / small.median, 12)


if __name__ == "__main__":
    main()
