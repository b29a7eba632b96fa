"""Finding DROP and TRUNCATE in SQL, outside its strings and comments."""

_SKIPPED = {"'": "'", "--": "\n", "/*": "*/"}


def destructive_statement(sql: str) -> str:
    """The first statement that drops or truncates something, or nothing."""
    lowered = sql.lower()
    if "drop" not in lowered and "truncate" not in lowered:
        return ""
    for statement in _bare(sql).split(";"):
        lines = [
            line for line in statement.splitlines() if not line.lstrip().startswith(("\\", "."))
        ]
        words = " ".join(lines).upper().split()
        drops_column = words[:1] == ["ALTER"] and " DROP COLUMN " in " ".join(words)
        if drops_column or (len(words) > 1 and words[0] in ("DROP", "TRUNCATE")):
            return " ".join(lines)
    return ""


def _bare(sql: str) -> str:
    kept = []
    position = 0
    while position < len(sql):
        opener = "'" if sql[position] == "'" else sql[position : position + 2]
        if opener in _SKIPPED:
            end = sql.find(_SKIPPED[opener], position + len(opener))
            position = len(sql) if end < 0 else end + len(_SKIPPED[opener])
            kept.append("\n")
        else:
            kept.append(sql[position])
            position += 1
    return "".join(kept)
