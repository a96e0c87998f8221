"""A vector breaches each production of JSON's grammar, and catches a relay that overlooks the breach."""

import json
import shlex
import sys

import lenient_relay
from lenient_relay import LENIENCIES, read_leniently
from support import BROKEN, ROOT, run
from test_schema import expand

LINES = (ROOT / "corpus/vectors/client/grammar.vectors").read_bytes().splitlines()
ROWS = [line.split(None, 3) for line in LINES if line and not line.startswith(b"#")]
VECTORS = {name.decode(): (rule.decode(), expand(template).decode()) for name, _, rule, template in ROWS}


def production_of(name):
    return name.split("_")[0]


def is_transform(line):
    try:
        return json.loads(line)["type"] == "transform"
    except ValueError:
        return False


def launch(productions):
    command = ["env", "LENIENT_ABOUT=" + " ".join(productions), sys.executable, lenient_relay.__file__]
    return ["--jobs", 2, "--launch", shlex.join(command) + " --fault lenient --port {port}"]


def test_every_production_has_a_vector():
    assert {production_of(name) for name in VECTORS} == set(LENIENCIES)


def test_a_vector_is_sound_but_for_the_production_that_it_names():
    for name, (_, line) in VECTORS.items():
        assert not is_transform(line), name
        assert is_transform(read_leniently(line, [production_of(name)])), name


def test_each_vector_catches_a_lenient_relay_under_its_rule():
    _, report = run("--strict", *launch(LENIENCIES), "framing/json/grammar", status=BROKEN)
    caught = {scenario["name"].split("/")[-1]: scenario["verdict"] for scenario in report["scenarios"]}
    assert caught == {name: {"FRM-5": "fail", "FRM-10": "warn"}[rule] for name, (rule, _) in VECTORS.items()}
    assert {finding["rule"] for finding in report["findings"]} == {"FRM-5", "FRM-10"}


def test_the_same_relay_passes_when_it_overlooks_nothing():
    _, report = run("--strict", *launch([]), "framing/json/grammar")
    assert [scenario["verdict"] for scenario in report["scenarios"]] == ["pass"] * len(VECTORS)
