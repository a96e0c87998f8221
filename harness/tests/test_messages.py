"""The message transport: on the simulated link, and over GameNetworkingSockets if the build has that."""

import json
import shlex
import socket
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

import pcaps
import pytest
import support
from support import (BINARY, BROKEN, ENVIRONMENT, HELD, ROOT, RULE_LEVELS, UNTESTED, broken_rules, finish,
                     relaycheck, run, start, verdicts, write)

GNS = ("--transport", "gns")
SIMULATED = ("--simulate", *GNS)
POOR_NETWORK = ("--loss", 5, "--lag", 50)
SCRIPTED = ["authority", "basics", "combat", "framing", "interest", "limits", "messages", "npcs",
            "sessions", "soak", "stories", "transforms", "world"]
MESSAGE_RULES = {rule for rule in RULE_LEVELS if rule.startswith("MSG-")}
STREAM_RULES = {"FRM-1", "FRM-11", "FRM-12", "TRN-10"}
FAULTY = BINARY.with_name("faulty_relaycheck")
FAULTS = {"needs-an-lf": "MSG-1", "hits-are-unreliable": "MSG-2", "numbers-fall": "MSG-3",
          "ignores-headers": "MSG-4", "all-are-reliable": "MSG-5"}
TCP_CAPTURE = ROOT / "corpus" / "captures" / "bots-through-proxy.jsonl"
KEPT_CAPTURE = Path(__file__).with_name("released_messages.jsonl")
AIMS = ('join alice bob\nalice > {"type":"transform","x":0,"y":0,"z":$n,"angleZ":0,"cellId":"0000003C",'
        '"aimPitch":0.5}\n')


@cache
def has_library():
    return "built without" not in relaycheck("run", *GNS, "basics/1-handshake", status=None).stderr


@pytest.fixture
def library():
    if not has_library():
        pytest.skip("this relaycheck was built without GameNetworkingSockets")


@pytest.fixture
def plant(monkeypatch):
    """From then on, the program's reference relay has that fault."""
    def plant_fault(name):
        monkeypatch.setattr(support, "BINARY", FAULTY)
        monkeypatch.setitem(ENVIRONMENT, "RELAY_FAULT", name)
    return plant_fault


def served_by(program):
    command = shlex.join([str(program), "serve", *GNS]) + " --port {port}"
    return ("--max-players", 16, "--launch", command, *GNS)


def report_of(command, *arguments, status=HELD):
    relaycheck(command, "--json", "report.json", *arguments, status=status)
    return json.loads(Path("report.json").read_text())


def test_the_reference_holds_every_rule_of_messages():
    _, report = run(*SIMULATED, "--strict", *SCRIPTED, "*/brief")
    held = set(report["rules"]["held"])
    assert report["transport"] == "gns" and report["rules"]["untested"] == []
    assert MESSAGE_RULES <= held and not STREAM_RULES & held
    assert verdicts(report).count("skip") <= 2


def test_a_poor_network_causes_no_finding_and_its_losses_are_counted():
    _, report = run(*SIMULATED, *POOR_NETWORK, "--strict", *SCRIPTED)
    assert verdicts(report).count("pass") > 900
    assert [entry["packets"] > 0 for entry in report["not_judged"] if entry["reason"] == "lost"] == [True]


def test_nor_does_it_under_the_extensions():
    extensions = "cell-authority movement-correction player-state checked-combat game-client"
    profile = write("all.profile", f"extensions = {extensions}\n")
    _, report = run(*SIMULATED, *POOR_NETWORK, "--strict", "--profile", profile, "soak", "messages",
                    *extensions.split())
    assert verdicts(report).count("pass") > 400


@pytest.mark.parametrize("network", [(), POOR_NETWORK], ids=["clean", "poor"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_under_its_rule(plant, fault, network):
    plant(fault)
    _, report = run(*SIMULATED, *network, "--strict", "basics", "messages", status=BROKEN)
    assert broken_rules(report)[0] == FAULTS[fault]


@pytest.mark.parametrize("network", [(), POOR_NETWORK], ids=["clean", "poor"])
@pytest.mark.parametrize("expectation", ["", "bob < $sent"], ids=["judge", "script"])
def test_one_transform_that_never_arrives_is_not_put_down_to_loss(plant, network, expectation):
    plant("drops-aiming-players")
    script = write("aims.session", "rules TRN-6\n" + AIMS + expectation)
    _, report = run(*SIMULATED, *network, script, status=BROKEN)
    assert broken_rules(report) == ["TRN-6"] and "plays of the case" in report["findings"][0]["actual"]


def test_each_transport_lists_and_plays_only_its_own_scenarios():
    def rules_listed(*options):
        return {entry["rules"][0] for entry in json.loads(relaycheck("list", "--json", *options).stdout)}

    assert rules_listed() ^ rules_listed(*GNS) == MESSAGE_RULES | STREAM_RULES
    assert "--transport gns" in relaycheck("run", "--simulate", "MSG-3", status=UNTESTED).stderr
    assert "--transport tcp" in relaycheck("run", *SIMULATED, "framing/stream/crlf", status=UNTESTED).stderr


@pytest.mark.parametrize("script, options, reason", [
    ("only-over tcp\njoin alice", GNS, "byte stream"),
    ("only-over gns\njoin alice", (), "--transport gns"),
    ("join alice\nalice send-message > {}", (), "--transport gns"),
])
def test_a_script_for_the_other_transport_is_skipped(script, options, reason):
    _, report = run("--simulate", *options, write("own.session", script), status=UNTESTED)
    assert verdicts(report) == ["skip"] and reason in report["scenarios"][0]["reason"]


@pytest.mark.parametrize("line, cause", [
    ("only-over udp", "only-over tcp"),
    ("alice send-message {}", "[numbered [NUMBER]] > TEXT"),
    ("alice send-message numbered 4294967296 > {}", "from 0 to 4294967295"),
    ("alice send-message numbered", "needs a number"),
])
def test_a_mistake_in_a_script_is_named(line, cause):
    script = write("own.session", f"join alice\n{line}\n")
    error = relaycheck("run", *SIMULATED, script, status=UNTESTED).stderr
    assert "own.session:2:" in error and cause in error


@pytest.mark.parametrize("options, cause", [
    (("--transport", "udp"), "tcp or gns"), (("--loss", 5), "need --transport"),
    ((*GNS, "--loss", 6), "0 to 5"), ((*GNS, "--lag", 51), "0 to 50")])
def test_bad_options_are_refused(options, cause):
    assert cause in relaycheck("run", "--simulate", *options, status=UNTESTED).stderr


def test_a_saved_case_keeps_its_messages(plant):
    plant("ignores-headers")
    run(*SIMULATED, "--save", "saved", "messages/numbers/older-transform/same", status=BROKEN)
    [capture] = Path("saved").rglob("*.jsonl")
    assert broken_rules(report_of("audit", capture, status=BROKEN)) == ["MSG-4"]
    assert broken_rules(report_of("replay", capture, *SIMULATED, status=BROKEN)) == ["MSG-4"]
    plant("")
    assert verdicts(report_of("replay", capture, *SIMULATED)) == ["pass"]


def test_a_capture_of_version_3_opens_whole():
    assert broken_rules(report_of("audit", KEPT_CAPTURE, status=BROKEN)) == ["MSG-4"]
    shown = relaycheck("show", KEPT_CAPTURE).stdout
    assert shown.count("[reliable, transform 7]") == 2 and "[unreliable, transform 2]" in shown
    relaycheck("show", KEPT_CAPTURE, "--redact", "--out", "cut.jsonl")
    assert broken_rules(report_of("audit", "cut.jsonl", status=BROKEN)) == ["MSG-4"]
    assert "--transport gns" in relaycheck("replay", KEPT_CAPTURE, "--simulate", status=UNTESTED).output


@pytest.mark.parametrize("header", ['"7b7d"', '"434f4732f"', "7", '"434f4732' + "00" * 9 + '"'])
def test_a_bad_header_in_a_capture_is_named(header):
    sent = f'{{"t":1,"c":0,"event":"send","header":{header},"data":""}}'
    capture = write("bad.jsonl", "\n".join([*KEPT_CAPTURE.read_text().splitlines()[:2], sent]))
    assert "bad.jsonl:3: `header`" in relaycheck("audit", capture, status=UNTESTED).stderr


def test_a_tcp_capture_replays_over_messages(plant):
    assert verdicts(report_of("replay", TCP_CAPTURE, *SIMULATED, "--strict")) == ["pass"]
    plant("numbers-fall")
    assert broken_rules(report_of("replay", TCP_CAPTURE, *SIMULATED, status=BROKEN)) == ["MSG-3"]


def test_explore_finds_a_fault_and_its_script_shows_it(plant):
    plant("numbers-fall")
    report = report_of("explore", *SIMULATED, "--seed", 1, "--max-findings", 1, "--out", "found",
                       status=BROKEN)
    assert broken_rules(report) == ["MSG-3"]
    assert broken_rules(run(*SIMULATED, "found", status=BROKEN)[1]) == ["MSG-3"]


def test_a_udp_pcap_is_said_to_be_encrypted():
    udp = struct.pack(">4H", 50000, 7777, 40, 0) + bytes(range(128, 160))
    ip = struct.pack(">BBHIBBH", 0x45, 0, 20 + len(udp), 0, 64, 17, 0) + bytes([127, 0, 0, 1] * 2) + udp
    error = relaycheck("audit", write("udp.pcap", pcaps.pcap([(10**15, ip)])), status=UNTESTED).stderr
    assert "encrypted" in error and "run --transport gns" in error


@pytest.mark.parametrize("command", [("run",), ("explore",), ("replay", TCP_CAPTURE), ("serve", "--port", 0)],
                         ids=lambda command: command[0])
def test_without_the_library_the_option_says_what_to_install(command):
    if has_library():
        pytest.skip("this relaycheck was built with GameNetworkingSockets")
    error = relaycheck(*command, *GNS, status=UNTESTED).stderr
    assert "GameNetworkingSockets" in error and "vcpkg" in error


@pytest.mark.usefixtures("library")
class TestWithTheLibrary:
    def test_the_served_reference_passes(self):
        _, report = run(*served_by(BINARY), "--quick", "--strict", "--jobs", 4, "basics", "messages",
                        "limits/connections", "sessions/leaving", "backpressure/brief/sips")
        assert set(verdicts(report)) == {"pass"}
        assert MESSAGE_RULES | {"LIM-10"} <= set(report["rules"]["held"])

    def test_so_does_the_one_in_the_program_on_a_poor_network(self):
        _, report = run(*GNS, *POOR_NETWORK, "--strict", "--jobs", 2, "messages/classes/unreliable/transform",
                        "authority/handover/lowest-id/close")
        assert set(verdicts(report)) == {"pass"}

    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_fault_is_found_under_its_rule(self, monkeypatch, fault):
        monkeypatch.setitem(ENVIRONMENT, "RELAY_FAULT", fault)
        _, report = run(*served_by(FAULTY), "--strict", "basics/0-message", "messages/classes/reliable",
                        "messages/classes/unreliable/transform", "messages/numbers/older-transform/same",
                        status=BROKEN)
        assert FAULTS[fault] in broken_rules(report)

    def test_a_relay_that_dies_of_its_first_connection_fails_as_over_tcp(self, monkeypatch):
        monkeypatch.setitem(ENVIRONMENT, "RELAY_FAULT", "dies-at-once")
        assert broken_rules(run(*served_by(FAULTY), "basics/1-handshake", status=BROKEN)[1]) == ["SES-1"]

    def test_a_running_relay_is_tested_and_ends_on_a_signal(self):
        process = start("serve", *GNS, "--port", 0)
        try:
            endpoint = process.stdout.readline().decode().removeprefix("listening on ").strip()
            assert verdicts(report_of("replay", TCP_CAPTURE, *GNS, "--connect", endpoint)) == ["pass"]
            port = endpoint.split(":")[1]
            assert "in use" in relaycheck("serve", *GNS, "--port", port, status=UNTESTED).stderr
        finally:
            process.terminate()
            assert finish(process).status == HELD
        assert "refused" in relaycheck("run", *GNS, "--connect", endpoint, status=UNTESTED).stderr

    def test_a_udp_port_of_something_else_is_no_relay(self):
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.bind(("127.0.0.1", 0))
            endpoint = f"127.0.0.1:{other.getsockname()[1]}"
            outcome = relaycheck("run", *GNS, "--connect", endpoint, status=UNTESTED)
        assert "takes no connection of GameNetworkingSockets" in outcome.stderr

    def test_the_python_relay_passes(self):
        needed = subprocess.run(["ldd", BINARY], capture_output=True, text=True, check=True).stdout.split()
        paths = [word for word in needed if word.startswith("/") and "GameNetworkingSockets" in word]
        if not paths:
            pytest.skip("GameNetworkingSockets is no shared library here")
        relay = [sys.executable, str(ROOT / "harness" / "example_relay.py"), *GNS, "--gns-library", paths[0]]
        _, report = run(*GNS, "--launch", shlex.join(relay) + " --port {port}", "--strict", "--jobs", 4,
                        "messages")
        assert set(verdicts(report)) == {"pass"}
