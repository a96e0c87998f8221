"""ci/fuzz on machines with other packages and programs, for which small scripts stand in."""

import os
import subprocess
from pathlib import Path

import pytest
from support import HANG_SECONDS, ROOT, write

from fuzzing import engines
from fuzzing.build import Target

# Notes each package as installed, and refuses those that the distribution lacks.
APT_GET = """
[ "$1" = install ] || exit 0
shift 3
for package; do case " $LACKING " in *" $package "*) exit 100 ;; esac; done
for package; do touch "installed/$package"; done
"""
AFL_FUZZ = """
if [ "$1" = -h ]; then printf '%s\\n' "$USAGE"; exit 1; fi
echo "$@" >arguments
mkdir "$4/default" && echo 'execs_done : 7' >"$4/default/fuzzer_stats"
"""


@pytest.fixture
def add_program(monkeypatch):
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")

    def add(name, script):
        Path(write(f"bin/{name}", f"#!/bin/sh\n{script}\n")).chmod(0o755)

    return add


@pytest.mark.parametrize("has_sanitizers, lacking", [("clang", "libclang-rt-dev"), ("libclang-rt-dev", "")])
def test_the_sanitizers_package_is_asked_for_only_if_clang_needs_it(add_program, has_sanitizers, lacking):
    Path("installed").mkdir()
    add_program("apt-get", APT_GET)
    add_program("sudo", 'exec "$@"')
    add_program("clang", f"test -e installed/{has_sanitizers}")
    add_program("python3", 'clang && echo "$@"')
    # The stand-in for clang is on PATH from the start, so the shell is told when it counts as installed.
    write("machine.sh", 'command() { [[ $2 != clang || -e installed/clang ]] && builtin command "$@"; }')
    add_program("dpkg-query", "exit 1")
    environment = {**os.environ, "LACKING": lacking, "BASH_ENV": "machine.sh"}
    ended = subprocess.run([ROOT / "ci/fuzz", "json"], env=environment, capture_output=True, text=True,
                           timeout=HANG_SECONDS)
    assert (ended.returncode, ended.stdout) == (0, "-m fuzzing json\n"), ended.stderr


@pytest.mark.parametrize("usage, limit", [
    ("  -G maxlength  - set max length of generated fuzz input (default: 1048576)", "-G 4096 "),
    ("  -V seconds    - fuzz for a specified time then terminate", ""),
])
def test_afl_gets_a_length_limit_only_if_it_has_the_option(add_program, monkeypatch, tmp_path, usage, limit):
    add_program("afl-fuzz", AFL_FUZZ)
    monkeypatch.setenv("USAGE", usage)
    monkeypatch.setattr(engines, "WORK", tmp_path)
    monkeypatch.setattr(engines, "build_tools", lambda: (Path("dictionary"), Path("mutator")))
    assert engines.Afl().fuzz(Target("json", Path("true"), tmp_path), 1, 0).executions == 7
    assert Path("arguments").read_text().endswith(f"-t 1000 {limit}-- true\n")
