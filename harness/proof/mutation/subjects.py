"""What is mutated, how it is built, and which command has to notice."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Subject:
    name: str
    # Globs under reference/. The C files among them are the subject's private copy of the library.
    files: tuple[str, ...]
    # For each reason why no peer can observe them, globs over "FILE DEFINITION".
    unobservable: dict[str, tuple[str, ...]]
    # The only symbols of the copy that the program sees. The judge keeps the unmutated library.
    entry_points: str
    # The program that has to notice: its CMake target, and the folder that defines it.
    target: str
    target_folder: str
    # Its arguments, and globs for the files that follow them. Exit status 1 is a finding.
    kill_arguments: tuple[str, ...]
    kill_files: tuple[str, ...] = ()
    # Globs, from the project's root, for sources that it needs and that are not mutated.
    linked_with: tuple[str, ...] = ()

    def files_in(self, reference: Path) -> list[str]:
        paths = (path for glob in self.files for path in reference.glob(glob))
        return sorted(str(path.relative_to(reference)) for path in paths)


def within(file: str, names: str) -> tuple[str, ...]:
    return tuple(f"{file} {name}" for name in names.split())


RELAY = Subject(
    name="relay",
    files=("relay/*.[ch]", "wire/*.[ch]"),
    unobservable={
        "the tables for lines that a relay sends, which only the judge reads": (
            *within("wire/tables.c", "RELAY_* RELAYED_* SENDER* SERVER_TIME REQUIRED_ID* READY_* HOST_IDS"),
            *within("wire/tables.c", "WELCOME_HOST* *_TEXT"),
            *within("wire/comparison.c", "*"),
            *within("wire/record.c", "value_of coproto_record_has_flaw"),
        ),
        "the diagnosis of a line: its rule, fate, message and position": (
            *within("wire/rules.c", "*"),
            *within("wire/verdict.c", "raise_fate insert_issue write_path"),
            *within("wire/members.c", "effect_on_snapshot"),
            *within("wire/reading.c", "coproto_reading_message"),
        ),
        "what a lenient relay would make of a line that the reference has refused already": (
            *within("wire/form_id.c", "ZEROS is_filler to_ascii next_character take_prefix read_loosely"),
            *within("wire/reading.c", "read_number_as_form_id"),
        ),
        "the escaping of message texts, none of which comes from a client": (
            *within("wire/encoder.c", "put_string"),
        ),
        "what only `validate` and message transports call": (
            "wire/workspace.c *",
            *within("wire/validator.c", "coproto_judge_json coproto_validate_message"),
            *within("wire/tables.c", "coproto_deliveries"),
            *within("wire/lookup.c", "coproto_type_delivery coproto_field_find"),
        ),
        "what only an extension calls": (
            "wire/amendments.c *", "wire/digest.[ch] *", "wire/extensions.c *",
            *within("wire/reading.c", "read_tree"),
        ),
        "the release of memory": ("* *_free",),
    },
    entry_points="coproto_relay_*",
    target="relaycheck",
    target_folder="conformance",
    kill_arguments=("run", "--simulate", "--strict", "--jobs", "1"),
    linked_with=("extensions/*/descriptors*.c", "extensions/*/relay.c"),
)

CLIENT = Subject(
    name="client",
    files=("client/*.c",),
    unobservable={},
    entry_points="coproto_client_*",
    target="client_vectors",
    target_folder="reference",
    kill_arguments=(),
    kill_files=("corpus/client/*.json",),
)

SUBJECTS = {subject.name: subject for subject in [RELAY, CLIENT]}
