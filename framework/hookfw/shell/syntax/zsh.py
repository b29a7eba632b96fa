"""A second, forgiving reading of what Bash refuses, since zsh may well run it.

The scanner then knows zsh's patterns, and this file its short loops. Of any other construct the
keywords and brackets are skipped, and the commands between them are kept.
"""

from __future__ import annotations

from hookfw.shell.syntax.scanner import BREAKS
from hookfw.shell.syntax.tree import Node, ShellSyntaxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.syntax.parser import Parser


def forgiving_script(parser: Parser) -> list[Node]:
    parser.is_zsh = True
    nodes: list[Node] = []
    try:
        parser.script(nodes)
        while parser.peek():
            _skip_token(parser)
            parser.script(nodes)
    except ShellSyntaxError:
        pass  # an open quote, which no shell gets past
    return nodes


def recovered(parser: Parser, keyword: str, start: int) -> Node:
    """What is left of the command at `start`, which could not be read."""
    parser.limits.spend(parser.position - start)
    parser.position = start
    _skip_token(parser)
    return _short_loop(parser) if keyword == "for" else Node("group")


def _short_loop(parser: Parser) -> Node:
    """`for name (words) command` and its kin, from just after the keyword."""
    parser.skip_blanks()
    node = Node("for", name=parser.run_until(BREAKS))
    while parser.keyword() != "in" and parser.run_until(BREAKS):
        pass  # further names
    if not (parser.accept("in") or parser.accept("(")):
        return Node("group")
    while parser.skip_blanks() not in BREAKS and parser.peek():
        node.words.append(parser.word())
    parser.accept(")")
    parser.accept(";")
    parser.skip_lines()
    start = parser.position
    with parser.limits:
        body = parser.script([]) if parser.accept("do") else [parser.command(parser.keyword())]
    node.bodies.append(body)
    node.size = parser.position - start
    return node


def _skip_token(parser: Parser) -> None:
    parser.limits.count_piece()
    if not parser.run_until(BREAKS):
        parser.position += 1
