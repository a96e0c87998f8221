"""What `cmake --install` and `cpack` make of the build that holds the program under test."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from support import GENERATED_KINDS, BINARY, ENVIRONMENT, HANG_SECONDS, ROOT, relaycheck, write

BUILD = BINARY.parent
HEADERS = sorted(path.name for path in (ROOT / "reference/include/coproto").glob("*.h"))
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
# Both C and C++. The relay draws in the rest of the library, and cJSON.
PROGRAM = r"""
#include <coproto/relay.h>
#include <stdio.h>
#include <string.h>

static void print(void *file, const char *bytes, size_t length) { fwrite(bytes, 1, length, (FILE *)file); }

int main(void) {
    coproto_relay_config config = {coproto_limits_standard(), 0, print, NULL};
    coproto_relay *relay = coproto_relay_new(&config);
    coproto_address from = {{0}};
    const char *hello = "{\"type\":\"hello\",\"protocolVersion\":2}\n";
    coproto_relay_receive(relay, coproto_relay_open(relay, from, stdout, 0), hello, strlen(hello), 0);
    coproto_relay_free(relay);
}
"""
NUMBERS_IN_A_LOCALE = r"""
#include <cjson/cJSON.h>
#include <coproto/json.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    coproto_json json;
    const char *text = arguments[count - 1];
    if (!setlocale(LC_ALL, "") || !coproto_json_read(text, strlen(text), &json)) {
        return 1;
    }
    for (cJSON *item = json.tree->child; item != NULL; item = item->next) {
        printf("%g ", item->valuedouble);
    }
    cJSON_Delete(json.tree);
}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(outside C)
find_package(coproto 0.1 REQUIRED)
add_executable(outside main.c)
target_link_libraries(outside PRIVATE coproto::coproto)
"""

pytestmark = pytest.mark.skipif(
    not (BUILD / "cmake_install.cmake").exists(), reason="$RELAYCHECK is not in its build folder"
)


def call(*command, umask=-1, **environment):
    ended = subprocess.run(
        list(map(str, command)), env={**ENVIRONMENT, **environment}, umask=umask,
        capture_output=True, text=True, timeout=HANG_SECONDS,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """The installed tree, after a move."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def sanitizers():
    """A sanitized library links only into a program with the same flags."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in commands if "coproto.dir" in entry["command"])
    return re.findall(r"-fsanitize=\S+", command)


@pytest.fixture(scope="module")
def pkg_config_flags(prefix, sanitizers):
    [file] = prefix.rglob("coproto.pc")
    flags = call("pkg-config", "--cflags", "--libs", "coproto", PKG_CONFIG_PATH=str(file.parent))
    return shlex.split(flags) + sanitizers


def test_the_installed_program_runs(prefix):
    assert call(prefix / "bin/relaycheck", "--version") == relaycheck("--version").stdout
    assert "PASS" in call(prefix / "bin/relaycheck", "run", "--simulate", "basics")


def test_the_examples_are_the_built_in_scenarios_and_the_client_vectors(prefix):
    scenarios = prefix / "share/relaycheck/scenarios"
    examples = relaycheck("list", "--json", scenarios).stdout.replace(f"{scenarios}/", "")
    by_name = {case["name"]: case for transport in ("tcp", "gns")
               for case in json.loads(relaycheck("list", "--json", "--transport", transport).stdout)
               if case["name"].split("/")[0] not in GENERATED_KINDS}
    assert {case["name"]: case for case in json.loads(examples)} == by_name
    assert files_under(prefix / "share/relaycheck/client-vectors") == files_under(ROOT / "corpus/client")


def test_no_package_file_names_the_source_or_the_build(prefix):
    for file in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert not any(str(folder) in file.read_text() for folder in (ROOT, BUILD, prefix.parent)), file


def test_find_package(prefix, sanitizers):
    write("main.c", PROGRAM)
    write("CMakeLists.txt", PROJECT)
    call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={' '.join(sanitizers)}")
    call("cmake", "--build", "build")
    assert "sessionReady" in call("build/outside")


def test_pkg_config_from_cxx(pkg_config_flags):
    call("c++", *WARNINGS, write("main.cpp", PROGRAM), "-o", "outside", *pkg_config_flags)
    assert "sessionReady" in call("./outside")


def symbols(file, *options):
    return set(call("nm", "--defined-only", "--format=just-symbols", *options, file).split())


@pytest.fixture(scope="module")
def public_names(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/coproto").iterdir())
    return set(re.findall(r"\bcoproto_\w+", re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL)))


def test_the_whole_library_links_into_a_shared_object_with_only_its_api(pkg_config_flags, public_names):
    whole = ["-Wl,--whole-archive", "-lcoproto", "-Wl,--no-whole-archive"]
    call("cc", "-shared", "-Wl,-z,text", "-o", "mod.so", *whole, *pkg_config_flags)
    # Names with two underscores are a sanitizer's.
    exported = {name for name in symbols("mod.so", "--dynamic") if not name.startswith("__")}
    assert "coproto_validate" in exported and exported <= public_names


def test_a_program_may_use_any_internal_name_of_the_library(prefix, pkg_config_flags, public_names):
    [library] = prefix.rglob("libcoproto.a")
    internal = {name for name in symbols(library) if re.fullmatch(r"coproto_\w+", name)} - public_names
    assert internal
    source = write("main.c", PROGRAM + "".join(f"int {name} = 1;\n" for name in internal))
    call("cc", source, "-o", "outside", *pkg_config_flags)
    assert "sessionReady" in call("./outside")


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="no sources of locales")
def test_numbers_are_read_alike_where_the_decimal_point_is_a_comma(pkg_config_flags):
    call("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")
    call("cc", write("main.c", NUMBERS_IN_A_LOCALE), "-o", "outside", *pkg_config_flags)
    printed = call("./outside", f"[1.5,2.25e1,0.5{'0' * 70}]", LOCPATH=os.getcwd(), LC_ALL="comma")
    assert printed.split() == ["1,5", "22,5", "0,5"]


@pytest.mark.parametrize("header", HEADERS)
def test_a_header_stands_alone_in_cxx_with_c_linkage(prefix, header):
    source = write("alone.cpp", f"#include <coproto/{header}>\n")
    functions = re.findall(r"^(?!static|typedef)\w.*?\b(coproto_\w+)\(",
                           (prefix / "include/coproto" / header).read_text(), re.MULTILINE)
    # Declaring a function again with C linkage is an error unless it had that already.
    with open(source, "a") as file:
        file.writelines(f'extern "C" decltype({name}) {name};\n' for name in functions)
    call("c++", "-std=c++11", *WARNINGS, "-fsyntax-only", "-I", prefix / "include", source)


def test_the_deb(prefix):
    # For a Makefile build cpack would first make every target; for Ninja it takes what is there.
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", os.getcwd(),
         "-D", "CPACK_CMAKE_GENERATOR=Ninja", umask=0o077)
    [deb] = Path().glob("relaycheck_*.deb")
    fields = dict(re.findall(r"^(\S+): (.*)", call("dpkg-deb", "--field", deb), re.MULTILINE))
    assert f"{fields['Package']} {fields['Version']}\n" == relaycheck("--version").stdout
    assert fields["Maintainer"] in (ROOT / "LICENSE").read_text() and "Homepage" not in fields
    for package in ("libc6", "libcjson1", "libcjson-dev", "libuv1", "zlib1g"):
        assert package in fields["Depends"]
    modes = {line.split()[0] for line in call("dpkg-deb", "--contents", deb).splitlines()}
    assert modes == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--"}
    call("dpkg-deb", "--extract", deb, "root")
    assert files_under(Path("root")) == {"usr" / file for file in files_under(prefix)}
    assert "PASS" in call("root/usr/bin/relaycheck", "run", "--simulate", "basics")


def test_every_listed_command_has_help_with_examples(prefix):
    program = prefix / "bin/relaycheck"
    commands = re.findall(r"^  (\w[\w-]*)  ", call(program, "--help"), re.MULTILINE)
    assert "run" in commands
    for command in commands:
        usage, _, examples = call(program, command, "--help").partition("\nExamples:\n")
        assert usage.startswith(f"Usage: relaycheck {command}") and f"relaycheck {command}" in examples
