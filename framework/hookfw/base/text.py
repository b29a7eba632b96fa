"""Making other people's text safe to show."""


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot drive a terminal. Newlines stay."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 400) -> str:
    return shorten(printable(" ".join(text[: limit * 8].split())), limit)
