import pytest

from hookfw.base.errors import HookfwError
from hookfw.config.load import parse_config
from hookfw.config.model import Parameter
from hookfw.config.params import resolve_params

PARAMETERS = {
    "name": Parameter("string", ""),
    "size": Parameter("number", 1),
    "loud": Parameter("boolean", False),
    "hosts": Parameter("string[]", ["a"]),
    "patterns": Parameter("pattern[]", []),
}


def resolve(line):
    text = f"repos:\n- repo: builtin\n  hooks:\n  - id: x\n    params:\n      {line}\n"
    use = parse_config(text, "c.yaml").sources[0].hooks[0]
    return resolve_params(PARAMETERS, use.id, use.params, use.place, use.param_places)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("name: 1.10", "1.10"),
        ("name: 2024-01-01", "2024-01-01"),
        ("size: 1.50", 1.5),
        ("size: 3", 3),
        ("loud: true", True),
        ("hosts: [08080, b]", ["08080", "b"]),
        ("patterns: [{regex: 'k_\\d+', label: Key}]", [{"regex": r"k_\d+", "label": "Key"}]),
    ],
)
def test_a_given_value_overlays_the_defaults_as_plain_data(line, value):
    values, warnings = resolve(line)
    name = line.partition(":")[0]
    assert values == {key: known.default for key, known in PARAMETERS.items()} | {name: value}
    assert (type(values[name]), warnings) == (type(value), [])


@pytest.mark.parametrize(
    "line",
    [
        "name: [a]",
        "name: true",
        "size: '3'",
        "size: true",
        "size: .nan",
        "size: 1e999",
        "loud: yes",
        "hosts: a",
        "hosts:",
        "hosts: [{a: b}]",
        "patterns: [abc]",
        "patterns: [{regexp: a}]",
        "patterns: [{regex: '(', label: a}]",
        "patterns: [{regex: 'a{99999999999}', label: a}]",
    ],
)
def test_a_wrong_value_is_an_error_on_its_line(line):
    with pytest.raises(HookfwError, match=r"c\.yaml:6: "):
        resolve(line)


def test_an_unknown_param_is_dropped_with_a_warning():
    values, (warning,) = resolve("host: [b]")
    assert (values["hosts"], "host" in values) == (["a"], False)
    assert str(warning) == "c.yaml:6: x has no param `host`. Did you mean `hosts`?"


def test_a_setting_written_as_a_param_is_pointed_to_its_place():
    _, (warning,) = resolve("events: [Stop]")
    assert warning.hint == "`events` goes beside `params`, not inside it."
