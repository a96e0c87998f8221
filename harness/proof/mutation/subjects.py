"""What is mutated, how it is built, and which command has to notice."""

from __future__ import annotations

from dataclasses import dataclass, replace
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
    # Another subject, whose survivors are accounted for here too.
    shares_survivors_of: str | None = None
    # If the build has GameNetworkingSockets, a kill counts only if it can be repeated over that.
    is_confirmed_over_gns: bool = False

    def files_in(self, reference: Path) -> list[str]:
        paths = (path for glob in self.files for path in reference.glob(glob))
        return sorted(str(path.relative_to(reference)) for path in paths)


def within(file: str, names: str) -> tuple[str, ...]:
    return tuple(f"{file} {name}" for name in names.split())


UNOBSERVABLE_IN_A_RELAY = {
    "the tables for lines that a relay sends, which only the judge reads": (
        *within("wire/tables.c", "RELAY_* RELAYED_* SENDER* SERVER_TIME REQUIRED_ID* READY_* HOST_IDS"),
        *within("wire/tables.c", "WELCOME_HOST* *_TEXT"),
        *within("wire/comparison.c", "*"),
        *within("wire/record.c", "value_of coproto_record_has_flaw"),
    ),
    "the diagnosis of a line: its rule, fate, message and position": (
        *within("wire/rules.c", "*"),
        *within("wire/verdict.c", "raise_fate insert_issue write_path coproto_note_mistyped"),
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
    "what only `validate` and the judge call": (
        "wire/workspace.c *",
        *within("wire/validator.c", "coproto_judge_json"),
        *within("wire/tables.c", "coproto_deliveries"),
        *within("wire/lookup.c", "coproto_field_find"),
        *within("wire/message.c", "ruling_on_fault"),
    ),
    "what only an extension or a declared type needs": (
        *within("wire/encoder.c", "put_item put_own_members"),
        "relay/*.c add_parts",
        "wire/amendments.c *", "wire/digest.[ch] *", "wire/extensions.c *",
        *within("wire/reading.c", "read_tree"),
    ),
    "the release of memory": ("* *_free", "relay/roster.c free_session"),
}
SCRIPTED_TOPICS = (
    "authority", "basics", "combat", "framing", "interest", "limits", "npcs", "sessions", "soak", "stories",
    "transforms", "world",
)
SIMULATED_RUN = ("run", "--simulate", "--strict", "--jobs", "1", *SCRIPTED_TOPICS)

RELAY = Subject(
    name="relay",
    files=("relay/*.[ch]", "wire/*.[ch]"),
    unobservable={
        **UNOBSERVABLE_IN_A_RELAY,
        "what only messages need": (
            "wire/message.c *",
            *within("wire/validator.c", "coproto_validate_message"),
            *within("wire/lookup.c", "coproto_type_delivery"),
            *within("relay/relay.c", "take_message coproto_relay_new_for_messages"),
            *within("relay/output.c", "send_sequenced"),
        ),
    },
    entry_points="coproto_relay_*",
    target="relaycheck",
    target_folder="conformance",
    kill_arguments=SIMULATED_RUN,
    linked_with=("extensions/*/descriptors*.c", "extensions/*/relay.c"),
)

MESSAGES = replace(
    RELAY,
    name="messages",
    unobservable={
        **UNOBSERVABLE_IN_A_RELAY,
        "what only the byte stream needs": (
            "wire/framer.c *",
            *within("wire/validator.c", "coproto_validate"),
            *within("relay/relay.c", "take_bytes"),
        ),
    },
    kill_arguments=(*SIMULATED_RUN, "messages", "--transport", "gns"),
    shares_survivors_of=RELAY.name,
    is_confirmed_over_gns=True,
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

SUBJECTS = {subject.name: subject for subject in [RELAY, MESSAGES, CLIENT]}
