"""Whether a sed or awk program does nothing but print. In doubt, it does not."""

_SED_HARMLESS = frozenset("0123456789,$~+!{}; \t\npPdDnNgGhHxlqQz=IM")
_AWK_ESCAPES = ("system", "getline", "@", "ARGV", "ENVIRON")


def awk_only_prints(program: str) -> bool:
    printing = program.partition("print")[2].replace("||", "").replace(">=", "")
    return not any(word in program for word in _AWK_ESCAPES) and set(printing).isdisjoint(">|")


def sed_only_prints(script: str) -> bool:
    """Whether a sed script only prints. `w` and `e` write or run, as commands and as flags."""
    position = 0
    while 0 <= position < len(script):
        character = script[position]
        if character == "/":
            position = _past(script, position + 1, "/")
        elif character in "sy" and (delimiter := script[position + 1 : position + 2]):
            position = _past(script, _past(script, position + 2, delimiter), delimiter)
            while position > 0 and script.startswith(("g", "i", "p"), position):
                position += 1
        elif character in _SED_HARMLESS:
            position += 1
        else:
            return False
    return position >= 0


def _past(script: str, position: int, delimiter: str) -> int:
    """The offset just past the next delimiter that is not escaped, or -1."""
    while 0 <= position < len(script):
        if script[position] == delimiter:
            return position + 1
        position += 2 if script[position] == "\\" else 1
    return -1
