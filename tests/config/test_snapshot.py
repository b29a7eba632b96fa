from dataclasses import fields

from hookfw.base.errors import Place
from hookfw.config.manifest import builtin_texts, parse_builtins
from hookfw.config.snapshot import load_snapshot


def comparable(manifest):
    values = [getattr(hook, one.name) for hook in manifest.hooks.values() for one in fields(hook)]
    return [(one.file, one.line, one.text) if isinstance(one, Place) else one for one in values]


def test_the_snapshot_reads_as_the_manifests_do_until_one_is_edited():
    texts = builtin_texts()
    snapshot = load_snapshot(texts)
    assert snapshot, "Run `python -m hookfw.install.plugin_files`."
    assert comparable(snapshot) == comparable(parse_builtins(texts))
    assert load_snapshot([*texts[:-1], texts[-1].replace("true", "false")]) is None
