"""relaycheck.exe under Wine, beside the Linux program. ci/windows runs these."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from proof import bots
from proof.captures import free_port, running
from proof.suite import python_relay, python_relay_command
from support import (BINARY, BROKEN, ENVIRONMENT, HANG_SECONDS, HELD, ROOT, UNTESTED, broken_rules, finish,
                     relaycheck, run, write)

EXE = Path(os.environ.get("RELAYCHECK_EXE", ""))
pytestmark = pytest.mark.skipif(not EXE.is_file(), reason="ci/windows builds the program for these")
SERVE = ["--launch", "relaycheck.exe serve --port {port}"]
FAILS = 'rules SES-2\njoin alice\nalice < {"type":"never"}\n'


@pytest.fixture(autouse=True)
def beside_the_program(in_empty_directory):
    shutil.copy(EXE, "relaycheck.exe")


def start(*arguments, program="relaycheck.exe"):
    return subprocess.Popen(["wine", program, *map(str, arguments)], stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def exe(*arguments, status=HELD, stdin=b"", program="relaycheck.exe"):
    outcome = finish(start(*arguments, program=program), stdin)
    assert status in (None, outcome.status), outcome.output
    return outcome


def exe_report(*arguments, status=HELD):
    exe(*arguments, "--json", "exe.json", status=status)
    return json.loads(Path("exe.json").read_text("utf-8"))


def test_the_program_needs_no_library_but_those_of_windows():
    table = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", EXE], text=True).lower()
    needed = {line.split()[-1].removesuffix(".dll") for line in table.splitlines() if "dll name:" in line}
    assert "kernel32" in needed
    assert needed <= {"advapi32", "dbghelp", "iphlpapi", "kernel32", "msvcrt", "ntdll", "ole32", "shell32",
                      "shlwapi", "user32", "userenv", "winmm", "ws2_32"}


def test_a_quick_run_passes_its_own_relay():
    report = exe_report("run", "--quick", "--strict", "--max-players", 16, *SERVE)
    played = [each for each in report["scenarios"] if each["verdict"] == "pass"]
    assert len(played) > 0.99 * len(report["scenarios"]) > 1000


@pytest.mark.parametrize("fault, rule", [
    ("self-hit-passes", "CMB-5"), ("successor-is-oldest", "HST-4"), ("transform-is-echoed", "TRN-1"),
    ("hits-ignore-distance", "CMB-7"),
])
def test_a_faulty_relay_fails_under_the_same_rules_as_from_linux(fault, rule):
    found = []
    for play in (exe_report, lambda _, *arguments, status: run(*arguments, status=status)[1]):
        port = free_port()
        with running(python_relay_command("--fault", fault, "--port", str(port)), port):
            found.append(set(broken_rules(play("run", "--quick", "--no-shrink", "--max-players", 16,
                                               "--connect", f"127.0.0.1:{port}", rule, status=BROKEN))))
    assert rule in found[0] and found[0] == found[1]


def audited(call, capture):
    status = call("audit", capture, "--json", "audit.json", status=None).status
    report = Path("audit.json")
    written = report.read_text("utf-8") if report.exists() else "{}"
    report.unlink(missing_ok=True)
    content = json.loads(re.sub(r'"[^" ]*relaycheck(\.exe)? show ', '"show ', written))
    content.pop("seconds", None)
    return status, content


def test_record_passes_clients_through_and_audit_says_the_same_on_both_systems():
    port, own = free_port(), free_port()
    with running(python_relay_command("--fault", "hit-is-broadcast", "--port", str(port)), port):
        proxy = start("record", "--listen", f"127.0.0.1:{own}", "--connect", f"127.0.0.1:{port}",
                      "--out", "evening.jsonl")
        try:
            assert proxy.stdout.readline() == f"listening on 127.0.0.1:{own}\n".encode()
            bots.play(own, 6, 4)
        finally:
            proxy.send_signal(signal.SIGINT)
            recorded = finish(proxy)
    assert recorded.status == HELD and b"\r" not in Path("evening.jsonl").read_bytes()
    status, report = audited(exe, "evening.jsonl")
    assert status == BROKEN and "CMB-1" in broken_rules(report)
    assert (status, report) == audited(relaycheck, "evening.jsonl")
    assert exe("show", "evening.jsonl").stdout == relaycheck("show", "evening.jsonl").stdout
    os.mkdir("all")
    shutil.copy("evening.jsonl", "all")
    assert exe_report("replay", "all", *SERVE)["scenarios"][0]["verdict"] == "pass"


@pytest.mark.parametrize("seed", sorted((ROOT / "corpus/fuzz/capture-pcap").iterdir()),
                         ids=lambda path: path.name)
def test_a_pcap_gives_the_same_from_a_file_or_a_pipe(seed):
    shutil.copy(seed, "seed.pcap")
    expected = audited(relaycheck, "seed.pcap")
    assert audited(exe, "seed.pcap") == expected
    assert exe("audit", "-", stdin=seed.read_bytes(), status=None).status == expected[0]


@pytest.mark.parametrize("arguments", [["list", "--json"], ["list", "combat/*"], ["list", "--vectors"],
                                       ["schema"], ["explain", "--markdown"]], ids=" ".join)
def test_what_is_printed_is_the_same_to_the_byte(arguments):
    assert exe(*arguments).stdout == relaycheck(*arguments).stdout


def test_standard_input_is_bytes():
    lines = b'{"type":"hello"}\r\n\x1a\n{"type":"transform"}\n'
    assert exe("validate", stdin=lines, status=BROKEN).stdout == \
        relaycheck("validate", stdin=lines, status=BROKEN).stdout


def test_explore_finds_a_fault_and_writes_its_script():
    port = free_port()
    with running(python_relay_command("--fault", "transform-is-echoed", "--port", str(port)), port):
        exe("explore", "--connect", f"127.0.0.1:{port}", "--seed", 1, "--max-findings", 1, "--out", "found",
            status=BROKEN)
    [script] = Path("found").glob("*.session")
    exe("run", *SERVE, script)


def test_parser_talks_to_a_program_and_reports_its_crash():
    shutil.copy(EXE.with_name("coproto_adapter.exe"), ".")
    exe("parser", "--launch", "coproto_adapter.exe", "--seconds", 2)
    assert "exited with status 3" in exe("parser", "--launch", "exit 3", status=UNTESTED).stderr


@pytest.mark.parametrize("folder", ["Zoë's мод 世界", "a&b (1)", "100% sure"])
def test_awkward_paths_work_and_the_rerun_line_repeats_the_run(folder):
    os.mkdir(folder)
    shutil.copy("relaycheck.exe", f"{folder}/my relay.exe")
    write(f"{folder}/it fails.session", FAILS)
    launch = f'"{folder}\\my relay.exe" serve --port {{port}}'
    exe("run", "--launch", launch, folder, "--json", f"{folder}\\new\\report.json", "--save", folder,
        status=BROKEN)
    [finding] = json.loads(Path(folder, "new", "report.json").read_text("utf-8"))["findings"]
    assert list(Path(folder).glob("*.jsonl"))
    assert "SES-2" in exe("compare", f"{folder}\\new\\report.json", f"{folder}/new/report.json").stdout
    # `parser` gives its command to cmd.exe as it is, like a line that the user pastes.
    again = exe("parser", "--launch", finding["rerun"] + " --json again.json >NUL", status=UNTESTED)
    assert Path("again.json").exists(), again.output
    assert json.loads(Path("again.json").read_text("utf-8"))["findings"][0]["rerun"] == finding["rerun"]


def test_an_output_does_not_replace_an_input_under_another_spelling():
    write("my.session", FAILS)
    assert "would replace" in exe("run", "my.session", "--json", ".\\MY.session", status=UNTESTED).stderr
    assert Path("my.session").read_text() == FAILS


def test_a_relay_that_cannot_start_is_shown_with_its_output():
    failed = exe("run", "--launch", "echo {port} is no flag& exit 7", "basics", status=UNTESTED).stderr
    assert "exited with status 7" in failed and "is no flag\n" in failed


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_no_relay_outlives_the_run(stop):
    port = free_port()
    write("waits.session", "rules SES-2\njoin alice\nwait 50s\n")
    runner = start("run", "--launch", f"start /b relaycheck.exe serve --port {port}", "--launch-port", port,
                   "waits.session")
    with socket.socket() as client:
        try:
            # The first report of progress shows that the script is being played.
            assert b"playing" in runner.stderr.readline()
            client.connect(("127.0.0.1", port))
        finally:
            runner.send_signal(stop)
            ended = finish(runner)
        client.settimeout(5)  # within the relay's own handshake timeout
        with suppress(ConnectionResetError):
            while client.recv(4096):
                pass
    assert stop == signal.SIGKILL or (ended.status == UNTESTED and "interrupted" in ended.output)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port), HANG_SECONDS)


def test_linux_launches_a_windows_relay_that_starts_wines_server(monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "WINEPREFIX", os.path.abspath("wine"))
    subprocess.run("wine wineboot && wineserver --wait", shell=True, env=ENVIRONMENT, check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=HANG_SECONDS)
    run("--strict", "--quick", "--launch", "wine relaycheck.exe serve --port {port}", "basics", "authority",
        "instant/emptied")
    shutil.rmtree("wine")


@pytest.fixture
def windows_python(monkeypatch):
    folder = Path(os.environ.get("WINDOWS_PYTHON", "."))
    if not (folder / "python.exe").is_file():
        pytest.skip("ci/windows needs micromamba to install Python for Windows")
    monkeypatch.setenv("WINEPATH", f"Z:{folder}")
    # A cross-installation puts the pure packages where Linux has them.
    monkeypatch.setenv("PYTHONPATH", f"Z:{ROOT}/harness;Z:{folder}/lib/python3.11/site-packages")


def test_a_python_relay_is_launched(windows_python):
    launch = f'python "Z:{ROOT}/harness/example_relay.py" --port {{port}}'
    assert exe_report("run", "--strict", "--launch", launch, "basics", "instant/emptied")["verdict"] == "pass"


def test_the_plugin_shares_one_run_between_workers(windows_python):
    write("pytest.ini", f"[pytest]\nrelaycheck_launch = {SERVE[1]}\nrelaycheck_binary = ./relaycheck.exe\n")
    os.mkdir("my tests")
    write("my tests/joins.session", "rules SES-2\njoin alice\n")
    write("my tests/fails.session", FAILS)
    ended = exe("-m", "pytest", "-q", "-p", "pytest_relaycheck.plugin", "-n", 2, "-k", ".session",
                program="python", status=1)
    assert "1 failed, 1 passed" in ended.stdout, ended.output


@pytest.mark.skipif(not shutil.which("pwsh"), reason="ci/windows needs micromamba to install PowerShell")
def test_the_actions_step_for_windows_reports_a_failure():
    """In PowerShell for Linux, with the Linux program."""
    step = yaml.safe_load((ROOT / "ci/github/action.yml").read_text())["runs"]["steps"][1]
    variables = {**dict.fromkeys(step["env"], ""), "RELAYCHECK_PROGRAM": str(BINARY),
                 "RELAYCHECK_LAUNCH": python_relay("--fault", "self-hit-passes")[-1],
                 "RELAYCHECK_OPTIONS": "--quick\nCMB-5", "GITHUB_ACTION_PATH": str(ROOT / "ci/github"),
                 "GITHUB_STEP_SUMMARY": "summary.md"}
    ended = subprocess.run([step["shell"], "-NoProfile", "-Command", step["run"] + "; exit $LASTEXITCODE"],
                           env={**os.environ, **variables}, capture_output=True, text=True,
                           timeout=HANG_SECONDS)
    assert ended.returncode == BROKEN and "::error title=CMB-5::" in ended.stdout, ended.stderr
    assert "CMB-5" in Path("summary.md").read_text() and Path("relaycheck-reports/junit.xml").exists()
