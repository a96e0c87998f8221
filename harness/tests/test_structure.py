"""The checks that keep folders and files from depending on each other in the wrong direction."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import HANG_SECONDS, ROOT, write


def call(*command):
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=HANG_SECONDS)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the project, configured as a user would, but for an unoptimised build."""
    copy = tmp_path_factory.mktemp("the project")
    for name in ("cmake", "conformance", "extensions", "reference", "corpus/vectors", "harness/benchmark",
                 "harness/adapters"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("CMakeLists.txt", "LICENSE", "README.md"):
        shutil.copy(ROOT / name, copy)
    configured = call("cmake", "-S", copy, "-B", copy / "build", "-DCMAKE_BUILD_TYPE=None")
    assert configured.returncode == 0, configured.stdout
    return copy


def build_with(project, file, line, *options):
    changed = project / "conformance" / file
    original = changed.read_text()
    changed.write_text(f"{original}{line}\n")
    try:
        return call("cmake", "--build", project / "build", *options)
    finally:
        changed.write_text(original)


def test_the_build_fails_on_an_include_against_the_directions(project):
    allowed = build_with(project, "transcript/finding.c", '#include "support/text.h"',
                         "--target", "rc_transcript")
    assert allowed.returncode == 0, allowed.stdout
    for file, name, owner in [("transcript/finding.c", '"judge/choices.h"', "judge"),
                              ("transcript/finding.h", "<judge/choices.h>", "judge"),
                              ("support/text.c", '"../transcript/symptom.h"', "transcript"),
                              ("transcript/finding.c", '"report/shared/page.h"', "report/shared")]:
        refused = build_with(project, file, f"#  include {name}", "--target", "rc_transcript")
        assert refused.returncode != 0
        assert f"{file} includes {name[1:-1]}" in refused.stdout and f"depend on {owner}\n" in refused.stdout


def check_circles(**calls):
    """Each keyword is a file with a function of that name, which calls the functions in its value."""
    entries = []
    for name, callees in calls.items():
        write(f"{name}.c", "".join(f"void {callee}(void);" for callee in callees) +
              f"void {name}(void) {{ {''.join(f'{callee}();' for callee in callees)} }}")
        command = f"cc -o {name}.o -c {name}.c"
        subprocess.run(command.split(), check=True)
        entries.append({"directory": str(Path.cwd()), "file": f"{name}.c", "command": command})
    write("compile_commands.json", json.dumps(entries))
    return call(sys.executable, ROOT / "harness" / "call_circles.py", ".", ".")


def test_files_that_call_each_other_in_a_circle_are_named():
    assert check_circles(a="bc", b="d", c="d", d="d").returncode == 0
    tied = check_circles(a="b", b="c", c="de", d="b", e="")
    assert tied.returncode == 1
    assert tied.stdout.splitlines()[1:] == ["  b.c uses c.c (c)", "  c.c uses d.c (d)", "  d.c uses b.c (b)"]


def test_a_check_of_no_files_is_no_pass():
    assert check_circles().returncode == 2
