"""What a user reads while a command runs, and in its findings."""

import json
import os
import pty
import re
import select
from pathlib import Path

from support import BROKEN, ENVIRONMENT, HANG_SECONDS, ROOT, finish, relaycheck, run, start, write

CUT = """rules HST-4
join one
one >> {"type":"chat","text":"é$(hex e2)
one > $(hex 82)$(hex ac)$(hex e2)$(hex 80)$(hex ae)"}
one < {"type":"never","text":"é"}
"""


def await_progress(wanted, *arguments):
    """Ends the command once its terminal has shown that."""
    screen, terminal = pty.openpty()
    process = start(*arguments, stderr=terminal, env={**ENVIRONMENT, "TERM": "xterm"})
    os.close(terminal)
    shown = b""
    try:
        while wanted not in shown:
            assert select.select([screen], [], [], HANG_SECONDS)[0], shown
            shown += os.read(screen, 4096)
    finally:
        process.terminate()
        finish(process)
        os.close(screen)


def test_progress_tells_of_a_relay_that_does_not_listen():
    for command in ("run", "explore"):
        await_progress(b"waiting for the relay to listen", command, "--launch", "sleep 100 # {port}")


def test_progress_tells_of_a_timed_case():
    script = write("slow.session", "wait 590\n")
    await_progress(b"0/1 done, about 10 min left; playing a timed case", "run", script)


def test_progress_tells_of_pacing(served):
    await_progress(b"for the connection limit", "run", "--connect", served.endpoint, "--one-address")


def test_a_cut_line_is_shown_as_text_with_its_cuts():
    outcome, report = run("--simulate", "--html", "report.html", write("cut.session", CUT), status=BROKEN)
    (finding,) = report["findings"]
    assert finding["message"].startswith("`one` ") and "é" in finding["expected"]
    (step,) = [step for step in finding["sequence"] if "chat" in step["bytes"]]
    assert (step["pieces"], step["piece_sizes"]) == (2, [len('{"type":"chat","text":"') + 3, 8])
    for page in (outcome.stdout, Path("report.html").read_text("utf-8")):
        assert "é€\\xe2\\x80\\xae" in page and "[cut over 2 writes: 26 + 8 bytes]" in page


def test_an_audit_shows_the_wire_on_the_terminal():
    script = write("bad.session", "rules HST-4\njoin one\none > nonsense\none < {\"type\":\"never\"}\n")
    run("--simulate", "--save", "saved", script, status=BROKEN)
    (capture,) = Path("saved").iterdir()
    capture.write_text(capture.read_text().replace("sessionReady", "sessionReady\\u0001"))
    relaycheck("audit", capture, "--json", "audit.json", status=BROKEN)
    wire = json.loads(Path("audit.json").read_text())["findings"][0]["wire"]
    shown = relaycheck("audit", capture, status=BROKEN).stdout
    assert len(wire) > 1 and all(line in shown for line in wire)


def test_every_built_in_requirement_has_a_reason():
    scripts = (ROOT / "conformance" / "sessions").rglob("*.session")
    lines = [line for path in scripts for line in re.findall(r"(?m)^ *require .*", path.read_text("utf-8"))]
    assert lines and [line for line in lines if " else " not in line] == []


def test_cases_that_need_more_players_share_one_reason():
    _, report = run("--simulate", "--max-players", 2, "authority/handover", "sessions/slots", status=None)
    reasons = {case["reason"] for case in report["scenarios"] if case["verdict"] == "skip"}
    assert "it needs room for more players than the relay's 2" in reasons
    assert all("room for" in reason and "`" not in reason for reason in reasons), reasons
