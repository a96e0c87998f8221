"""With few relays, one scenario makes the points of the cases that wait for timeouts."""

from proof.suite import python_relay
from support import BROKEN, run, write

FULL_HOUSE, WITH_ROOM = "limits/shared-wait/full-house", "limits/shared-wait/with-room"
LEGACY, SLOT = "limits/idle/silent-legacy-client", "limits/idle/frees-the-slot"


def limits_cases(*options, status=0):
    _, report = run("--simulate", *options, "limits", status=status)
    return {case["name"]: case for case in report["scenarios"]}, report["notes"]


def stand_ins(cases):
    return {name: case["stand_in"] for name, case in cases.items() if "stand_in" in case}


def test_with_one_relay_the_timeouts_share_a_wait_and_the_report_says_so():
    cases, notes = limits_cases("--jobs", 1)
    assert {case["verdict"] for case in cases.values()} == {"pass"}
    assert {LEGACY, SLOT, WITH_ROOM} <= stand_ins(cases).keys()
    assert [name for name, case in cases.items() if case["seconds"] > 10] == [FULL_HOUSE]
    assert any(FULL_HOUSE in note for note in notes)


def test_with_many_relays_each_case_is_played():
    assert stand_ins(limits_cases()[0]) == {}
    assert stand_ins(limits_cases("--jobs", 100)[0]) == {}


def test_the_second_stand_in_serves_where_the_first_does_not_fit():
    cases, _ = limits_cases("--jobs", 2, "--max-players", 40)
    assert set(stand_ins(cases).values()) == {WITH_ROOM}
    assert cases[FULL_HOUSE]["verdict"] == cases[SLOT]["verdict"] == "skip"


def test_where_none_fits_each_case_is_played_alone():
    cases, _ = limits_cases("--jobs", 2, "--max-players", 6)
    assert stand_ins(cases) == {}
    assert cases[LEGACY]["verdict"] == "pass" and cases[LEGACY]["seconds"] > 59


def test_a_case_that_the_limits_rule_out_is_not_passed_by_its_stand_in():
    cases, _ = limits_cases("--jobs", 1, "--profile", write("own.profile", "legacy-activation = no\n"))
    assert SLOT in stand_ins(cases)
    assert cases[LEGACY]["verdict"] == "skip"


def test_after_a_finding_each_case_is_played_alone():
    burst = "limits/rate/one-burst/transform"
    _, report = run(*python_relay("--fault", "first-excess-closes"), "--jobs", 1, FULL_HOUSE, burst,
                    "limits/rate/one-burst/world-state", status=BROKEN)
    assert {case["name"] for case in report["scenarios"] if case["findings"]} >= {FULL_HOUSE, burst}


def test_a_users_script_cannot_stand_for_a_built_in_case():
    case = "limits/idle/silent-host"
    script = write("mine.session", f"rules LIM-2\nis-extra\nstands-for {case}\njoin alice\nwait 2s\n")
    _, report = run("--simulate", "--jobs", 1, script, case)
    assert [(each["verdict"], "stand_in" in each) for each in report["scenarios"]] == [("pass", False)] * 2
