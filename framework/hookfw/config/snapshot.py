"""The built-ins' manifests as JSON, since parsing their YAML would be a fifth of an install.

The snapshot names the texts that it was made from, and is passed over once one of them changes.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from zlib import crc32

from hookfw.base.errors import Place
from hookfw.base.json_types import JsonObject
from hookfw.config.model import Definition, Manifest, Parameter, Settings

POLICIES = Path(__file__).parents[1] / "policies"
SNAPSHOT = POLICIES / "manifests.json"


def snapshot_text(manifest: Manifest, texts: Iterable[str]) -> str:
    rows = [_checksums(texts), *map(asdict, manifest.hooks.values())]
    return "[\n" + ",\n".join(json.dumps(row, default=_place_row) for row in rows) + "\n]\n"


def load_snapshot(texts: Iterable[str]) -> Manifest | None:
    checksums, *rows = json.loads(SNAPSHOT.read_bytes())
    if checksums != _checksums(texts):
        return None
    return Manifest({row["id"]: _definition(row) for row in rows})


def _checksums(texts: Iterable[str]) -> list[int]:
    return [crc32(text.encode()) for text in texts]


def _place_row(place: Place) -> list[object]:
    return [str(Path(place.file).relative_to(POLICIES)), place.line, place.text]


def _definition(row: JsonObject) -> Definition:
    for key in ("place", "entry_place"):
        file, line, text = row[key]
        row[key] = Place(str(POLICIES / file), line, text)
    row["settings"] = Settings(**row["settings"])
    row["parameters"] = {name: Parameter(**one) for name, one in row["parameters"].items()}
    return Definition(**row)
