"""libcoproto takes any number of members, and programs that were written for its release go on working."""

import json
import shutil
import subprocess

import pytest

from support import HANG_SECONDS, ROOT

PROGRAMS = ROOT / "reference/tests/programs"
FLAGS = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror",
         "-fsanitize=undefined", "-fno-sanitize-recover=all"]
ADDED = [*((f"n{i}", "MEMBER", "CLIENT_TIME") for i in range(70)),
         *((f"s{i}", "STRING", "OPTIONAL_TEXT") for i in range(2))]


def call(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True,
                          timeout=HANG_SECONDS).stdout


def insert_before(path, anchor, added):
    head, tail = path.read_text().split(anchor)
    path.write_text(head + added + anchor + tail)


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """Compiles a copy of the wire library in which `transform` has further members."""
    folder = tmp_path_factory.mktemp("grown") / "reference"
    shutil.copytree(ROOT / "extensions", folder.parent / "extensions")
    for part in ("include", "wire"):
        shutil.copytree(ROOT / "reference" / part, folder / part)
    insert_before(folder / "include/coproto/packet.h", "    /* end of the list */",
                  "".join(f'{macro}(COPROTO_{name.upper()}, "{name}") \\\n' for name, macro, _ in ADDED))
    insert_before(folder / "wire/tables.c", "    FIELD(TURN_DELTA,",
                  "".join(f"FIELD({name.upper()}, &{check}, &{check}),\n" for name, _, check in ADDED))
    call("cc", *FLAGS, "-Iinclude", "-c",
         *(path for path in folder.glob("wire/*.c") if path.name != "extensions.c"), cwd=folder)
    return folder


def output_of(program, folder):
    call("cc", *FLAGS, "-Iinclude", PROGRAMS / program, *folder.glob("*.o"), "-lcjson", "-lm", cwd=folder)
    return call("./a.out", cwd=folder)


def test_a_released_program_works_unedited(grown):
    assert output_of("released_api.c", grown) == "given 98: x y cellId"


def test_members_past_a_mask_and_new_strings_are_decoded_compared_and_encoded(grown):
    assert json.loads(output_of("many_members.c", grown)) == {
        "type": "transform", "x": 0, "y": 0, "z": 0, "angleZ": 0, "cellId": "00000001",
        "n2": 2, "n69": 69, "s0": "a", "s1": "b",
    }
