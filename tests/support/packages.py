"""Tiny packages that install with no registry."""

import io
import json
import tarfile
import zipfile

WHEEL = "greeting-1.0-py3-none-any.whl"


def wheel(word):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("greeting.py", f"WORD = {word!r}\n")
        info = {
            "METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "RECORD": "greeting.py,,\n",
        }
        for name, text in info.items():
            archive.writestr(f"greeting-1.0.dist-info/{name}", text)
    return data.getvalue()


def tarball(marker):
    package = {"name": "greeting", "version": "1.0.0", "scripts": {"install": f"touch {marker}"}}
    files = {"package.json": json.dumps(package), "index.js": "module.exports = 'hello'"}
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()
