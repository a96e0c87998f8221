"""Builds a subject's program once from a copy of the source, and relinks it with one mutant at a time."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from proof.mutation.mutants import Mutant
from proof.mutation.subjects import Subject

BUILD_INPUTS = (
    "CMakeLists.txt", "cmake/*", "reference/**/*", "conformance/**/*", "extensions/**/*",
    "corpus/vectors/**/*",
    "corpus/client/*", "harness/benchmark/*.c", "harness/adapters/*.c", "LICENSE",
)
COMPILER = ("cc", "-std=c11", "-w", "-Iinclude", "-I.")


class BuildError(Exception):
    pass


def run_tool(folder: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise BuildError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build_inputs(root: Path) -> dict[Path, bytes]:
    paths = (path for glob in BUILD_INPUTS for path in root.glob(glob) if path.is_file())
    return {path.relative_to(root): path.read_bytes() for path in paths}


def mirror(project: Path, copy: Path) -> None:
    """Touches only what differs, so that a second build is incremental."""
    wanted, present = build_inputs(project), build_inputs(copy)
    for path in present.keys() - wanted.keys():
        (copy / path).unlink()
    for path, content in wanted.items():
        if present.get(path) != content:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)


def compile_unit(reference: Path, unit: str, objects: Path) -> Path:
    """Relative paths and no debug data: the same code gives the same bytes in any folder."""
    output = objects / (unit.replace("/", "-") + ".o")
    run_tool(reference, *COMPILER, "-O1", "-c", unit, "-o", output)
    return output


def same_bytes(one: Path, other: Path) -> bool:
    return one.read_bytes() == other.read_bytes()


class Workshop:
    def __init__(self, project: Path, folder: Path, subject: Subject, jobs: int) -> None:
        self.subject = subject
        self.folder = folder
        self.reference = folder / "source" / "reference"
        mirror(project, folder / "source")
        files = (path for glob in subject.kill_files for path in (folder / "source").glob(glob))
        self.kill_arguments = (*subject.kill_arguments, *sorted(map(str, files)))
        self.program_parts = self._build_program(jobs)
        units = [file for file in subject.files_in(self.reference) if file.endswith(".c")]
        units += (os.path.relpath(path, self.reference) for glob in subject.linked_with
                  for path in sorted((folder / "source").glob(glob)))
        self.objects = {unit: compile_unit(self.reference, unit, folder / "program") for unit in units}
        self.inputs = {unit: run_tool(self.reference, *COMPILER, "-MM", unit).split() for unit in units}

    def _build_program(self, jobs: int) -> list[Path]:
        flags = ("-G", "Unix Makefiles", "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O2")
        target = self.subject.target
        run_tool(self.folder, "cmake", "-S", "source", "-B", "program", *flags)
        run_tool(self.folder, "cmake", "--build", "program", "--target", target, "--parallel", str(jobs))
        program = self.folder / "program"
        built_in = program / self.subject.target_folder
        link_command = (built_in / "CMakeFiles" / f"{target}.dir" / "link.txt").read_text()
        self.linker, *words = shlex.split(link_command)
        self.libraries = [word for word in words if word.startswith(("-l", "-Wl,", "-pthread", "/"))]
        self.has_gns = any("GameNetworkingSockets" in word for word in self.libraries)
        return [built_in / word for word in words if word.endswith(".o")] + sorted(program.glob("*/*.a"))

    @property
    def original(self) -> Path:
        return self.folder / "program" / self.subject.target

    def compile(self, mutant: Mutant, scratch: Path) -> dict[str, Path] | None:
        """The objects that the mutant changes, by their unit. None if it does not compile."""
        reference = scratch / "reference"
        shutil.copytree(self.reference, reference)
        (scratch / "extensions").symlink_to(self.reference.parent / "extensions")
        (reference / mutant.file).write_text(mutant.apply((reference / mutant.file).read_text()))
        units = [unit for unit, inputs in self.inputs.items() if mutant.file in inputs]
        try:
            objects = {unit: compile_unit(reference, unit, scratch) for unit in units}
        except BuildError:
            return None
        return {unit: new for unit, new in objects.items() if not same_bytes(new, self.objects[unit])}

    def link(self, changed: dict[str, Path], scratch: Path) -> Path:
        """The program, in which the subject alone uses the changed objects."""
        run_tool(scratch, "ld", "-r", "-o", "subject.o", *(self.objects | changed).values())
        keep = f"--keep-global-symbol={self.subject.entry_points}"
        run_tool(scratch, "objcopy", "--wildcard", keep, "subject.o")
        parts = ("-Wl,--start-group", *map(str, self.program_parts), "-Wl,--end-group")
        # libcoproto.a is one object, which has the entry points too. The first definition is the one used.
        subject = ("subject.o", "-Wl,--allow-multiple-definition")
        run_tool(scratch, self.linker, "-o", self.subject.target, *subject, *parts, *self.libraries)
        return scratch / self.subject.target
