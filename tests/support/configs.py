"""Random configs, laid out in the many ways that people write YAML."""

import json

REVS = ["v1.0.0", "1.10", "0123456", "1234e56", "2024-01-01", "release/2", "main", "é-1", "no"]
COMMENTS = ["note", "rev: v0", "注释 😀", "it's {odd}, [really]", "- id: a b"]


class Typed(str):
    """Text that is written bare, even where YAML would read a number."""


def random_data(rng):
    sources = [{"repo": "builtin", "hooks": _hooks(rng)}] if rng.random() < 0.5 else []
    for number in range(rng.randint(1, 3)):
        source = {"repo": f"https://example.com/r{number}", "rev": Typed(rng.choice(REVS))}
        source["hooks"] = "all" if rng.random() < 0.2 else _hooks(rng)
        sources.append(_shuffled(source | _some(rng, subdir="sub"), rng))
    top = _some(rng, on_error="deny", custom_hooks="mine.py", hosts=["claude", "codex"])
    return _shuffled({"repos": sources, **top}, rng)


def random_text(data, rng):
    writer = _Writer(rng)
    if rng.random() < 0.1:
        lines = json.dumps(data, indent=2, ensure_ascii=False).split("\n")
    else:
        lines = writer.block(data, 0)
    header = rng.choice([[], ["# header"], ["# header", "---"], ["", ""]])
    newline = rng.choice(["\n", "\n", "\r\n"])
    ending = rng.choice([newline, "", f"{newline}# footer{newline}", f"{newline}...{newline}"])
    return rng.choice(["", "", "\ufeff"]) + newline.join(header + lines) + ending


def _hooks(rng):
    hooks = []
    for number in range(rng.randint(0, 3)):
        params = {"text": "a # b", "list": ["x"]}
        extra = _some(rng, enabled=rng.random() < 0.5, mode="audit", params=params, tools=["Bash"])
        hooks.append(_shuffled({"id": f"hook-{number}", **extra}, rng))
    return hooks


def _some(rng, **values):
    return {key: value for key, value in values.items() if rng.random() < 0.4}


def _shuffled(mapping, rng):
    return dict(rng.sample(list(mapping.items()), len(mapping)))


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.step = rng.choice([2, 4])
        self.list_step = rng.choice([0, self.step])
        self.dash = rng.choice(["- ", "- ", "-   "])
        self.comments = 0

    def comment(self):
        if self.rng.random() > 0.25:
            return ""
        self.comments += 1
        return f"  # <{self.comments}> {self.rng.choice(COMMENTS)}"

    def scalar(self, value):
        if not isinstance(value, str):
            return json.dumps(value)
        return self.rng.choice(['"{}"', "'{}'", *["{}"] * 2 * ("#" not in value)]).format(value)

    def parts(self, value):
        if isinstance(value, dict):
            return "{", [f"{key}: {self.flow(item)}" for key, item in value.items()], "}"
        return "[", [self.flow(item) for item in value], "]"

    def flow(self, value):
        if not isinstance(value, dict | list):
            return self.scalar(value)
        opening, parts, closing = self.parts(value)
        return opening + ", ".join(parts) + closing

    def inline(self, value, indent):
        """The value in flow style, on one line or several. None asks for block style."""
        choice = self.rng.random()
        if not isinstance(value, dict | list) or not value or choice < 0.15:
            return [self.flow(value) + self.comment()]
        if choice > 0.3:
            return None
        opening, parts, closing = self.parts(value)
        commas = [","] * (len(parts) - 1) + [self.rng.choice(["", ","])]
        pad = " " * (indent + 4)
        lines = [pad + a + b + self.comment() for a, b in zip(parts, commas, strict=True)]
        return [opening + self.comment(), *lines, pad + closing]

    def block(self, value, indent):
        lines = []
        for item in value:
            if lines and self.rng.random() < 0.15:
                lines.append(self.comment())
            add = self.pair if isinstance(value, dict) else self.item
            lines += add(value, item, indent)
        return lines

    def pair(self, mapping, key, indent):
        value, head = mapping[key], " " * indent + key + ":"
        if inline := self.inline(value, indent):
            return [f"{head} {inline[0]}", *inline[1:]]
        step = self.step if isinstance(value, dict) else self.list_step
        return [head + self.comment(), *self.block(value, indent + step)]

    def item(self, _, value, indent):
        first, *rest = self.inline(value, indent) or self.block(value, indent + len(self.dash))
        return [" " * indent + self.dash + first.lstrip(), *rest]
