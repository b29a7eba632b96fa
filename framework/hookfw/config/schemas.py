"""The JSON Schemas for editors. `python -m hookfw.config.schemas` rewrites the shipped files."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from hookfw.base.files import write_text
from hookfw.config import keys
from hookfw.config.shapes import Shape

FOLDER = Path(__file__).parents[1] / "schemas"
SHAPES: dict[str, Shape] = {"config": keys.CONFIG, "manifest": keys.MANIFEST}


def schema_text(name: str) -> str:
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"hookfw {name}"}
    definitions: dict[str, object] = {}
    body = _sharing_keys(SHAPES[name].schema(), definitions)
    return json.dumps({**header, **body, "definitions": definitions}, indent=2) + "\n"


def _sharing_keys(schema: Any, definitions: dict[str, object]) -> Any:
    """Each language repeats most keys. Define a key once, and refer to it."""
    if isinstance(schema, list):
        return [_sharing_keys(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    shared = {word: _sharing_keys(value, definitions) for word, value in schema.items()}
    if shared.get("additionalProperties") is False:
        properties = shared["properties"].items()
        shared["properties"] = {key: _refer(key, value, definitions) for key, value in properties}
    return shared


def _refer(key: str, schema: object, definitions: dict[str, object]) -> dict[str, str]:
    names = (key if number == 1 else f"{key}-{number}" for number in count(1))
    name = next(name for name in names if definitions.setdefault(name, schema) == schema)
    return {"$ref": f"#/definitions/{name}"}


if __name__ == "__main__":
    for shipped in SHAPES:
        write_text(FOLDER / f"{shipped}.schema.json", schema_text(shipped))
