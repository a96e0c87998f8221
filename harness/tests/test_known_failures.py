"""--known-failures and --shard, on a script whose cases fail or pass on the reference."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BROKEN, HELD, UNTESTED, relaycheck, run, write

SCRIPT = """
scenario good
join alice

scenario bad
join alice
[WLD-1] alice < {"type":"worldState"}
"""


def run_with(listed, *arguments, status):
    write("my.session", SCRIPT)
    return run("--simulate", "--known-failures", write("known.txt", listed), *arguments, status=status)


@pytest.mark.parametrize("listed", ["my/bad\n", "WLD-1", "my/bad\nsoak/short\n",
                                    b"\xef\xbb\xbf# why\r\n\r\n\tmy/bad \t# WLD-1\r\nmy/bad"])
def test_a_known_failure_does_not_fail_the_run(listed):
    _, report = run_with(listed, "my.session", "--junit", "junit.xml", status=HELD)
    cases = [(case["verdict"], case["known"]) for case in report["scenarios"]]
    assert cases == [("pass", False), ("fail", True)]
    assert ElementTree.parse("junit.xml").find(".//failure") is None


@pytest.mark.parametrize("listed, problem", [("my/bad\nmy/good\n", "known.txt:2: my/good passes"),
                                             ("my/bad\n\nno/such\n", "known.txt:3: no/such is no scenario"),
                                             ("TRN-1\n", "WLD-1 (MUST)")])
def test_a_stale_list_or_a_new_failure_fails_the_run(listed, problem):
    outcome, report = run_with(listed, "my.session", "--junit", "junit.xml", status=BROKEN)
    assert problem in outcome.stdout and report["verdict"] == "fail"
    assert len(ElementTree.parse("junit.xml").findall(".//failure")) == 1


def test_a_listed_rule_is_stale_only_once_all_its_cases_pass():
    assert "CMB-5 holds" in run_with("CMB-5\n", "CMB-5", status=BROKEN)[0].stdout
    run_with("CMB-5\n", "CMB-5", "--shard", "1/2", status=HELD)
    run_with("WLD-5\n", "world/values/open/weather-short", status=HELD)


def test_a_list_that_cannot_be_written_shows_before_the_run():
    outcome = relaycheck("run", "--write-known-failures", "/dev/null/list", status=UNTESTED)
    assert "/dev/null/list" in outcome.stderr and outcome.stdout == ""


def test_a_list_in_utf_16_says_so():
    write("known.txt", "my/bad\n".encode("utf-16"))
    assert "UTF-16" in relaycheck("run", "--known-failures", "known.txt", status=UNTESTED).stderr


def test_a_written_list_makes_the_same_run_pass():
    run_with("", "my.session", "--write-known-failures", "new.txt", status=BROKEN)
    assert Path("new.txt").read_text().splitlines()[1:] == ["my/bad  # WLD-1"]
    run_with(Path("new.txt").read_text(), "my.session", status=HELD)


def test_shards_play_each_case_once():
    listed = [case["name"] for case in json.loads(relaycheck("list", "--json", "authority").stdout)]
    shards = [run("--simulate", "--shard", f"{part}/3", "authority")[1]["scenarios"] for part in (1, 2, 3)]
    assert sorted(case["name"] for shard in shards for case in shard) == sorted(listed)
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/2x", "-1/-1", "a/b"])
def test_a_bad_shard_is_refused(shard):
    assert "I/N" in relaycheck("run", f"--shard={shard}", status=UNTESTED).stderr
