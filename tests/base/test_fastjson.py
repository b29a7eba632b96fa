import json
import random

import pytest

from hookfw.base import fastjson
from support.settings_files import damaged, random_value


def outcome(loads, text):
    try:
        return [loads(text)]
    except ValueError:
        return None


def test_it_reads_and_refuses_what_json_does():
    rng = random.Random(0)
    for _ in range(3000):
        value = random_value(rng)
        assert json.loads(fastjson.dumps(value)) == value
        for text in (json.dumps(value, indent=1), damaged(rng, json.dumps(value))):
            assert outcome(fastjson.loads, text) == outcome(json.loads, text), text


def test_a_lone_surrogate_survives():
    assert json.loads(fastjson.dump_line("a\ud800b")) == "a\ud800b"


def test_endless_nesting_is_a_value_error():
    with pytest.raises(ValueError):
        fastjson.loads("[" * 1_000_000)
