"""`relaycheck parser`, with the example adapters and with parsers that misbehave."""

import json
import shlex
import sys
from pathlib import Path

import packet_rules
import pytest
from support import BINARY, BROKEN, HELD, ROOT, UNTESTED, broken_rules, relaycheck, write

ADAPTERS = ROOT / "harness" / "adapters"
PYTHON = shlex.join([sys.executable, str(ADAPTERS / "adapter.py")])
NODE = shlex.join(["node", str(ADAPTERS / "adapter.js")])
LIBCOPROTO = shlex.quote(str(BINARY.with_name("coproto_adapter")))


def parser(command, *options, status=BROKEN):
    """Gives the vectors and the corpus, and mutations only if the options ask for them."""
    relaycheck("parser", "--launch", command, "--json", "report.json", *(options or ("--seconds", 0)),
               status=status)
    return json.loads(Path("report.json").read_text("utf-8"))


def misbehaving(statement):
    """A parser that runs the statement on a line with one bad escape, and rejects everything."""
    source = ("import os, sys, time\nfor digits in sys.stdin:\n"
              f"    if b'u+041' in bytes.fromhex(digits): {statement}\n    print('reject', flush=True)\n")
    return shlex.join([sys.executable, write("parser.py", source)])


@pytest.mark.parametrize("command, rules", [
    (PYTHON, {"FRM-6", "FRM-10", "TRN-3", "TRN-8", "WLD-3", "CMB-2", "CMB-8"}),
    (NODE, {"FRM-10", "TRN-4", "TRN-5", "TRN-8", "CMB-8"}),
])
def test_the_plain_parsers_differ_from_the_rules(command, rules):
    report = parser(command)
    assert sorted(broken_rules(report)) == sorted(rules)
    for finding in report["findings"]:
        line = bytes.fromhex(finding["hex"])
        verdict = packet_rules.judge(line)
        assert len(line) < 100 and finding["rule"] in verdict.must | verdict.should | verdict.either


def test_libcoproto_does_not():
    report = parser(LIBCOPROTO, "--seconds", 1, "--strict", status=HELD)
    assert {"FRM-5", "FRM-6", "TRN-1", "TRN-3", "NPC-3"} <= set(report["rules"]["held"])


def test_known_failures_are_strict():
    must = "FRM-6\nparser/TRN-3\nWLD-3\nCMB-2\n"
    parser(PYTHON, "--seconds", 0, "--known-failures", write("known.txt", must), status=HELD)
    assert parser(PYTHON, "--seconds", 0, "--known-failures", write("known.txt", must + "TRN-4\n"))["stale"]


def test_a_parser_that_lacks_a_declared_type_breaks_its_rule():
    write("packets.json", '{"chat":{"rule":"CHAT-1","from":"any","to":"everyone","schema":{}}}')
    report = parser(LIBCOPROTO, "--seconds", 0, "--profile", write("my.profile", "packets = packets.json"))
    assert [(f["rule"], f["input"]) for f in report["findings"]] == [("CHAT-1", '{"type":"chat"}')]


@pytest.mark.parametrize("statement, case, actual", [
    ("os.abort()", "crash", "signal 6"),
    ("time.sleep(100)", "hang", "no answer"),
    ("print('\\x1b[2Jwhat')", "nonsense", "\\x1b[2Jwhat"),
])
def test_an_outage_is_a_finding_with_its_input(statement, case, actual):
    report = parser(misbehaving(statement))
    (finding,) = [each for each in report["findings"] if each["scenario"] == f"parser/{case}"]
    assert "u+041" in finding["input"] and actual in finding["actual"]
    assert "FRM-5" in report["rules"]["held"]


@pytest.mark.parametrize("command, message", [
    ("echo no such module >&2; exit 3", "no such module"),
    ("sed s/.*/reject/", "flush"),
])
def test_a_parser_that_never_answers_is_not_tested(command, message):
    assert message in relaycheck("parser", "--launch", command, "--startup-seconds", 1,
                                 status=UNTESTED).stderr


def test_the_vectors_are_written_out_with_their_fates():
    vectors = relaycheck("list", "--vectors").json_lines()
    assert {vector["from"] for vector in vectors} == {"client", "relay"}
    assert len({(vector["from"], vector["name"]) for vector in vectors}) == len(vectors)
    for vector in vectors:
        line = bytes.fromhex(vector["hex"])
        assert b"$n" not in line and b"$(" not in line and b"$target" not in line
        if vector["from"] == "client" and vector["fate"] in ("accept", "reject") and b"\n" not in line:
            wrong = ("must", "should", "either") if vector["fate"] == "accept" else ("valid",)
            assert packet_rules.judge(line).kind not in wrong, vector["name"]
