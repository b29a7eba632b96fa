"""Giving variables their values."""

from hookfw.shell.evaluate.expansion import Expander
from hookfw.shell.syntax.tree import Word, assigned_name, is_name
from hookfw.shell.values import derived, joined, unknown


def assignment(shell: Expander, word: Word) -> tuple[str, list[str]]:
    """The variable that `a=b`, `a+=b` or `a=(b)` sets, and its new elements."""
    target = assigned_name(word)
    name = target.removesuffix("+").partition("[")[0]
    is_array = not isinstance(word, str) and word[-1].kind == "array"
    if not isinstance(word, str) and is_array:
        elements = shell.arguments(word[-1].words)
    else:
        text = shell.text(word)
        elements = [derived(text.partition("=")[2], text)]
    if target == name:
        return name, elements
    before = shell.state.get(name)
    if before is None or "[" in target or not shell.fits(before):
        return name, [unknown("$" + name)]
    return name, before + elements if is_array else [joined(before[:1] + elements)]


def declare(shell: Expander, words: list[Word]) -> list[str]:
    """Set what `export` and its like set. Returns the command's arguments."""
    arguments: list[str] = []
    for word in words:
        exports = arguments[:1] == ["export"] or arguments[1:2] == ["-x"]
        if assigned_name(word):
            name, elements = assignment(shell, word)
            shell.state.assign(name, elements, exports)
            arguments.append(joined([name + "=", joined(elements, " ")]))
            continue
        for argument in shell.arguments([word]):
            arguments.append(argument)
            name, equals, value = argument.partition("=")
            known = [derived(value, argument)] if equals else shell.state.get(name)
            if known and is_name(name):
                shell.state.assign(name, known[:1], exports)
    return arguments
