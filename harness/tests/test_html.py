"""The HTML report and `compare`, as headless Chromium shows them."""

import base64
import contextlib
import hashlib
import json
import os
import re
import select
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BROKEN, HANG_SECONDS, RELAY_RULES, ROOT, UNTESTED, mock_relay, relaycheck, run, write

from proof.suite import python_relay

ECHOED = ROOT / "corpus" / "captures" / "transform-is-echoed.pcap"
HANDOVER = "authority/handover/lowest-id/close"
MARKUP = '"></title></code><script>alert(1)</script><img src=x>&amp;'
SHOWN_HOSTILE = r'\x1b[2J\x1b]0;title\x07 </failure>]]><x a="&"> \xff\xc2\x9b\x00 hostile'
OWN_TAGS = set("""a article b body code dd details div dl dt h1 h2 h3 head header html li line main meta ol p
    path pre section small span strong style summary svg table tbody td text th title tr""".split())


class Tab:
    """Speaks the DevTools protocol, whose messages end in NUL, over Chromium's pipes."""

    def __init__(self, process):
        self.process, self.unread, self.calls, self.session = process, b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.process.stdout], [], [], HANG_SECONDS)[0], "Chromium hangs"
                chunk = self.process.stdout.read(1 << 20)
                assert chunk, "Chromium has ended; is Debian's chromium installed?"
                self.unread += chunk
            message, self.unread = self.unread.split(b"\0", 1)
            reply = json.loads(message)
            if reply.get("id") == self.calls:
                assert "error" not in reply, reply
                return reply["result"]

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, of_e="e.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {of_e})")

    def text(self, selector):
        return "\n".join(self.each(selector))

    def show(self, path, width=1200, scheme="light"):
        """Also checks what holds for every page."""
        Path(path).read_text("utf-8")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1,
                  mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while self.value("document.readyState") != "complete":
            pass
        digest = base64.b64encode(hashlib.sha256(self.text("style").encode()).digest()).decode()
        assert self.value("document.styleSheets.length") == 1, f"STYLE_HASH must be sha256-{digest}"
        assert set(self.each("*", "e.localName")) <= OWN_TAGS
        assert all(self.each("[href]", "!!document.getElementById(e.getAttribute('href').slice(1))"))
        assert self.value("document.documentElement.scrollWidth") <= width


@contextlib.contextmanager
def chromium(profile):
    # It wants its pipes as descriptors 3 and 4, and has no sandbox as root or in a container.
    command = ('exec chromium --headless --no-sandbox --disable-gpu --disable-background-networking '
               '--disable-component-update --host-resolver-rules="MAP * ~NOTFOUND" --remote-debugging-pipe '
               '--log-level=3 --user-data-dir="$0" 3<&0 4>&1 </dev/null >&2')
    with subprocess.Popen(["sh", "-c", command, profile], bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as opened:
        yield opened


def run_wrong_heir():
    relay = python_relay("--fault", "successor-is-oldest")
    return run(*relay, "--html", "page.html", HANDOVER, status=BROKEN)[1]


def test_a_failure_shows_verdict_matrix_choices_and_diagram(tab):
    report = run_wrong_heir()
    (finding,) = report["findings"]
    steps = finding["sequence"]
    tab.show("page.html")
    assert tab.text("h1 + header strong") == "FAIL"
    assert tab.each("#matrix .chip") == [rule for rule, level in RELAY_RULES.items() if level != "OPEN"]
    assert tab.each("#matrix .broken", "e.hash") == ["#r0-HST-4"]
    assert report["choices"] and all(choice["text"] in tab.text("#choices") for choice in report["choices"])
    assert tab.each(".step code") == [step["bytes"] for step in steps]
    assert (tab.each(".marked code"), tab.each(".marked text")) == ([finding["actual"]], ["worldStateHost"])
    middle = "(box => box.x + box.width / 2)(e.getBoundingClientRect())"
    lanes = dict(tab.each(".actors div", f"[e.textContent, {middle}]"))
    tips = tab.each(".step svg svg", "e.firstChild.getScreenCTM().e")
    ends = [step["client"] if step["event"].startswith(("receive", "relay")) else "relay"
            for step in steps]
    assert tips == pytest.approx([lanes[end] for end in ends], abs=2)


def test_the_page_follows_the_colour_scheme_and_fits_a_phone(tab):
    run_wrong_heir()
    for scheme in ("light", "dark"):
        tab.show("page.html", width=340, scheme=scheme)
        (colours,) = tab.each("body", "(s => s.color + s.backgroundColor)(getComputedStyle(e))")
        channels = [int(number) for number in re.findall(r"\d+", colours)]
        assert (sum(channels[3:]) - sum(channels[:3])) * (1 if scheme == "light" else -1) > 500
    assert len(set(tab.each(".legend span", "getComputedStyle(e, '::before').content"))) == 5


def test_hostile_bytes_stay_text(tab, join_script):
    launch = "env NAME=" + shlex.quote(MARKUP + os.fsdecode(b"\x1b\xff")) + " " + mock_relay("hostile_output")
    run("--launch", launch, "--html", "page.html", "--junit", "report.xml", join_script, status=BROKEN)
    tab.show("page.html", width=340)
    assert MARKUP + r"\x1b\xff" in tab.text("header code") and MARKUP in tab.value("document.title")
    assert SHOWN_HOSTILE in tab.each(".marked code")
    assert SHOWN_HOSTILE in tab.text("article dl:last-of-type dd:first-of-type")
    assert ElementTree.parse("report.xml").find(".//failure").text.count(SHOWN_HOSTILE) >= 3


def test_the_policy_would_stop_a_script(tab, join_script):
    run("--simulate", "--html", "page.html", join_script)
    tab.show("page.html")
    assert tab.text("header strong") == "PASS"
    tab.value("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert tab.value("typeof ran") == "undefined"


def test_known_failures_stale_entries_skips_and_soaks_show(tab):
    fails = write("fails.session", 'title Fails\nrules HST-4\njoin alice\nalice < {"type":"never"}\n')
    skips = write("skips.session", "title Skips\nrules SES-6\nrequire rate < 1\njoin alice\n")
    run("--simulate", "--html", "page.html", "--known-failures", write("known", "HST-4\nno/such/case\n"),
        fails, skips, "soak/short", status=BROKEN)
    tab.show("page.html")
    assert tab.each("#matrix .known") == ["HST-4"]
    assert tab.each(".marked text") == ["missing"]
    assert "known:2" in tab.text("header .stale")
    assert {"Known", "Skipped", "Soak"} <= set(tab.each(".background dt"))


def capture_of(*events):
    """Of one connection, with an event each second."""
    lines = [{"format": "relaycheck-capture", "version": 1, "epoch": 1798200000},
             *({"t": 1 + i, "c": 0, "event": kind, "data": data} for i, (kind, data) in enumerate(events))]
    return write("capture.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def test_an_audit_keeps_the_sides_apart(tab):
    capture = capture_of(("open", "192.0.2.7"), ("receive", "junk of the relay\n"), ("send", MARKUP + "\n{}"))
    relaycheck("audit", capture, "--html", "page.html", status=BROKEN)
    tab.show("page.html")
    assert "junk of the relay" in tab.each(".relay .marked code")
    assert tab.each(".client .marked code") == [MARKUP]
    assert tab.each(".client .marked small") == ["3000.0"]
    assert "CLN-1" in tab.each("#matrix .broken")


def test_findings_at_both_ends_of_a_long_capture_have_their_sequences():
    filler = [("send", "x" * 10**6 + "\n")] * 30
    capture = capture_of(("open", "192.0.2.7"), ("receive", "early\n"), *filler, ("receive", "late\n"))
    relaycheck("audit", capture, "--json", "audit.json", status=BROKEN)
    findings = json.loads(Path("audit.json").read_text())["findings"]
    marked = {(step["bytes"], step["time"]) for finding in findings for step in finding["sequence"][-1:]}
    assert marked >= {("early", 2), ("late", 33)}


def test_effects_are_folded_and_doubts_are_not(tab):
    report = run_wrong_heir()
    (cause,) = report["findings"]
    report["findings"] += [{**cause, "rule": "WLD-1", "effect_of": "HST-4"},
                           {**cause, "rule": "SES-12", "level": "SHOULD", "in_doubt": "INT-2"}]
    report.update(in_doubt=["INT-2"], not_judged=[{"reason": "gap", "packets": 3, "text": "of a gap"}])
    table = relaycheck("compare", write("more.json", json.dumps(report)), "--html", "page.html").stdout
    assert re.search(r"INT-2 +MUST +in doubt", table)
    tab.show("page.html", width=340)
    assert tab.text("header p") == (
        "FAIL: 0 rules held; only the selection was played; a MUST is in doubt: INT-2")
    assert tab.text("header .unjudged") == "3 packets, because of a gap"
    assert tab.each("article", "[e.id, e.innerText.includes('Expected')]") == [
        ["r0-HST-4", True], ["r0-WLD-1", False], ["r0-SES-12", True]]
    assert "INT-2, a MUST, is in doubt" in tab.text("#r0-SES-12 > .doubt")


def test_a_replay_has_a_page(tab):
    relaycheck("replay", ECHOED, "--simulate", "--html", "page.html")
    tab.show("page.html")
    assert tab.text("header strong") == "PASS"


def test_reports_old_and_new_stand_side_by_side(tab):
    old = run_wrong_heir()
    del old["stale"]
    for entry in old["findings"] + old["scenarios"]:
        for added in ("sequence", "output", "known"):
            entry.pop(added, None)
    write("old.json", "\ufeff" + json.dumps(old, indent=1).replace("\n", "\r\n"))
    run("--simulate", HANDOVER)
    relaycheck("audit", ECHOED, "--json", "audit.json", status=BROKEN)
    table = relaycheck("compare", "old.json", "report.json", "audit.json", "--html", "page.html").stdout
    assert re.search(r"verdict +fail +pass +fail\n", table) and re.search(r"HST-4 +MUST +broken +held", table)
    tab.show("page.html", width=340)
    assert tab.each("header strong") == ["FAIL", "PASS", "FAIL"]
    assert tab.each("#matrix .broken", "e.hash") == ["#r2-TRN-1", "#r0-HST-4"]
    assert old["findings"][0]["wire"][-1] in tab.text("#r0 pre")
    assert tab.each("#r2-TRN-1 > ol .marked text") == ["transform"]


@pytest.mark.parametrize("odd", [MARKUP, 1e300, None, [MARKUP], {"type": MARKUP}])
def test_any_value_in_a_stored_report_is_harmless(tab, odd):
    step = dict.fromkeys(["time", "connection", "client", "event", "bytes", "marked"], odd)
    finding = dict.fromkeys(["rule", "level", "text", "message", "suspects", "line", "scenarios"], odd)
    finding.update(dict.fromkeys(["effect_of", "in_doubt", "doubtful_line"], odd))
    report = dict.fromkeys(["target", "limits", "summary", "stale", "choices", "notes"], odd)
    report.update(in_doubt=odd, not_judged=[odd, {"packets": odd, "text": odd}])
    report.update(version=1, verdict="fail", findings=[{**finding, "sequence": [step, odd]}, odd],
                  rules={"held": odd}, scenarios=[odd, {"soak": odd, "reason": odd}])
    relaycheck("compare", write("odd.json", json.dumps(report)), "--html", "page.html")
    tab.show("page.html")


@pytest.mark.parametrize("content, cause", [
    (None, "No such file"), ("", "not a JSON report"), ('{\n"version": 1,', ":2: not a JSON report"),
    ("[]", "not a report"), ('{"version": 1}', "not a report"), ('{"version": 2}', "version is 2"),
    ("{}".encode("utf-16"), "UTF-16")])
def test_compare_names_the_file_that_is_no_report(content, cause):
    if content is not None:
        write("bad.json", content)
    error = relaycheck("compare", "bad.json", "--html", "page.html", status=UNTESTED).stderr
    assert "bad.json" in error and cause in error
    assert not Path("page.html").exists()


def test_an_audit_says_which_page_it_cannot_write():
    page = "/dev/null/page.html"
    assert page in relaycheck("audit", ECHOED, "--html", page, status=UNTESTED).stderr
