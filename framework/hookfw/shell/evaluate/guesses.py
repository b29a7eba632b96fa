"""Other values that a command's variables may have. The command is judged with each."""

from hookfw.shell.evaluate.state import ShellState
from hookfw.shell.syntax.tree import Node

MAX_GUESSES = 8


def guesses_for(node: Node, state: ShellState) -> list[tuple[str, str]]:
    """A value from another branch of a condition, or none at all, as `${a:-b}` allows for."""
    guesses: dict[tuple[str, str], None] = {}
    words = node.words + node.assignments
    if node.redirects:
        words += [redirect.target for redirect in node.redirects if redirect.operator[:2] != "<<"]
    for word in words:
        for part in () if isinstance(word, str) else word:
            if part.kind != "parameter":
                continue
            for value in state.other_values(part.name):
                guesses[part.name, value] = None
            has_default = part.inner and part.inner[0].text.startswith((":-", ":="))
            if has_default and part.name.isidentifier() and state.get(part.name) is None:
                guesses[part.name, ""] = None
    return list(guesses)[:MAX_GUESSES] if guesses else []
