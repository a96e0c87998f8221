"""The command line. Whatever a start does not need is not imported."""
from __future__ import annotations

import argparse
import gc
import os
import signal
import sys

from .model import DEFAULT_GNS_LIBRARY, DEFAULT_RADIUS, Settings, UnusableLibrary
from .relay import Relay
from .switches import PACED, SWITCHES, broken_shoulds, mix

STREAM_RULES = ("FRM-1", "FRM-11", "FRM-12", "TRN-10")  # they don't apply to messages
MAX_LAG = 5000  # the library's own limit


def new_parser() -> argparse.ArgumentParser:
    # Without a width, every start would import shutil and three compressors to find the terminal's.
    parser = argparse.ArgumentParser(description="An example Protocol V2 relay, listening on 127.0.0.1.",
                                     formatter_class=lambda prog: argparse.HelpFormatter(prog, width=100))
    add = parser.add_argument
    add("--port", type=int, metavar="N", help="the port to listen on")
    add("--max-players", type=int, default=16, metavar="N", help="capacity (16)")
    add("--switch", action="append", default=[], metavar="NAME", help="turn a switch on; may be repeated")
    add("--mix", type=int, metavar="SEED", help="turn on a seeded mix of switches")
    add("--fault", metavar="NAME", help="run with a deliberate bug")
    add("--twin", action="store_true", help="with --fault: run its design without the bug")
    add("--handshake-timeout", type=float, default=10.0, metavar="S", help="time to become active (10)")
    add("--idle-timeout", type=float, default=60.0, metavar="S", help="silence allowed once active (60)")
    add("--attempt-window", type=float, default=10.0, metavar="S", help="window of the connection limit (10)")
    add("--attempts", type=int, default=8, metavar="N", help="connections per address and window (8)")
    add("--first-id", type=int, default=1, metavar="N", help="the first playerId (1)")
    add("--list", action="store_true", help="list the switches and faults, or with --mix its switches")
    add("--password", metavar="WORD", help="activate only by a hello with this password")
    add("--identities", action="store_true", help="require in hello an identity that no active client has")
    add("--radius", type=int, default=DEFAULT_RADIUS, metavar="N", help="the interest radius (%(default)s)")
    add("--own-types", action="store_true", help="serve chat, emote, whisper, telemetry and announcement")
    add("--own-fault", metavar="NAME", help="serve those types with a deliberate bug")
    add("--list-own-faults", action="store_true", help="list those bugs, each with the rule that it breaks")
    add("--extension", action="append", default=[], metavar="NAME",
        help="serve an extension of the protocol; may be repeated")
    add("--list-extensions", action="store_true",
        help="list the extensions' switches, or with --mix those that it adds")
    add("--extension-fault", metavar="NAME", help="run with a deliberate bug in an extension")
    add("--list-extension-faults", action="store_true",
        help="list those bugs, each with the rule that it breaks and its extensions")
    add("--transport", choices=("tcp", "gns"), default="tcp",
        help="lines on TCP, or messages on GameNetworkingSockets (tcp)")
    add("--gns-library", default=DEFAULT_GNS_LIBRARY, metavar="FILE", help="that library (%(default)s)")
    add("--loss", type=float, default=0.0, metavar="PERCENT", help="with gns: datagrams lost each way (0)")
    add("--lag", type=int, default=0, metavar="MILLISECONDS", help="with gns: delay added each way (0)")
    add("--list-message-switches", action="store_true",
        help="list the switches of gns, or with --mix those that it adds")
    add("--message-fault", metavar="NAME", help="with gns: run with a deliberate bug in the transport")
    add("--list-message-faults", action="store_true",
        help="list those bugs, each with the rule that it breaks")
    return parser


def print_list(seed: int | None) -> None:
    for name, switch in SWITCHES.items():
        if seed is None or name in mix(seed):
            print(f"switch {name:32} {'breaks ' * bool(switch.breaks) + switch.rule:14} {switch.description}")
    if seed is None:
        from .faults import FAULTS
        for name, fault in FAULTS.items():
            print(f"fault  {name:32} {'breaks ' + fault.rule:14} {fault.description}")


def print_own_faults() -> None:
    from .dialect.faults import OWN_FAULTS
    for name, fault in OWN_FAULTS.items():
        print(name, fault.rule)


def print_extension_switches(parser: argparse.ArgumentParser, extensions: list[str],
                             seed: int | None) -> None:
    from .extensions.switches import EXTENSION_SWITCHES, extension_mix
    if unknown := set(extensions) - {switch.extension for switch in EXTENSION_SWITCHES.values()}:
        parser.error(f"no extension is called {min(unknown)}")
    for name, switch in EXTENSION_SWITCHES.items():
        if extensions and switch.extension not in extensions:
            continue
        if seed is None or name in extension_mix(seed, [switch.extension]):
            kind = f"breaks-{switch.breaks}" if switch.breaks else "open"
            print("switch", name, switch.extension, kind, switch.description)


def print_extension_faults() -> None:
    from .extensions.faults import EXTENSION_FAULTS
    for name, fault in EXTENSION_FAULTS.items():
        print(name, fault.rule, ",".join(sorted(fault.extensions)))


def print_message_switches(seed: int | None) -> None:
    from .messages.switches import MESSAGE_SWITCHES, message_mix
    for name, switch in MESSAGE_SWITCHES.items():
        if seed is None or name in message_mix(seed):
            print(f"switch {name:32} {switch.rule:14} {switch.description}")


def print_message_faults() -> None:
    from .messages.faults import MESSAGE_FAULTS
    for name, fault in MESSAGE_FAULTS.items():
        print(name, fault.rule)


def chosen_message_switches(parser: argparse.ArgumentParser, given: argparse.Namespace) -> frozenset[str]:
    """Checks the options of the message transport. Returns its switches, named or mixed."""
    if given.transport == "tcp" and (given.loss or given.lag or given.message_fault):
        parser.error("--loss, --lag and --message-fault need --transport gns")
    if given.transport == "tcp" and SWITCHES.keys() >= set(given.switch):
        return frozenset()
    from .messages.switches import MESSAGE_SWITCHES, message_mix
    named = frozenset(given.switch).intersection(MESSAGE_SWITCHES)
    if given.transport == "tcp":
        if named:
            parser.error(f"--switch {min(named)} needs --transport gns")
        return named
    if not (0 <= given.loss <= 100 and 0 <= given.lag <= MAX_LAG):
        parser.error(f"--loss must be from 0 to 100, and --lag from 0 to {MAX_LAG}")
    return named if given.mix is None else named | message_mix(given.mix)


def chosen_message_fault(parser: argparse.ArgumentParser, given: argparse.Namespace) -> type[Relay]:
    from .messages.faults import MESSAGE_FAULTS
    if given.fault or given.twin or given.own_fault or given.extension_fault:
        parser.error("--message-fault goes with no other fault, nor with --twin")
    if given.message_fault not in MESSAGE_FAULTS:
        parser.error(f"no fault is called {given.message_fault}; see --list-message-faults")
    return MESSAGE_FAULTS[given.message_fault].relay


def build_relay(settings: Settings, faulty: type[Relay] | None = None) -> Relay:
    """Stacks the subclasses that the settings and the fault call for."""
    layers = [faulty] if faulty else []
    if settings.own_types:
        from .dialect.routing import OwnTypesRelay
        layers.append(OwnTypesRelay)
    if settings.password is not None or settings.identities:
        from .dialect.admission import GuardedRelay
        layers.append(GuardedRelay)
    if broken_shoulds(settings.switches & SWITCHES.keys()):
        from .broken_shoulds import LaxRelay
        layers.append(LaxRelay)
    if settings.switches & PACED:
        from .pacing import PacedRelay
        if not (faulty and issubclass(faulty, PacedRelay)):
            layers.append(PacedRelay)
    if settings.extensions:
        from .extensions.selection import extension_layers
        # They go over a base fault, but under a fault that derives from one of them.
        extended = extension_layers(settings.extensions)
        at = 1 if faulty and issubclass(faulty, tuple(extended)) else 0
        layers[at:at] = extended
    if settings.transport == "gns":
        from .messages.relay import MessageRelay
        layers.append(MessageRelay)
    relay: Relay = type("ConfiguredRelay", (*layers, Relay), {})(settings)
    return relay


def main() -> None:
    parser = new_parser()
    given = parser.parse_args()
    if given.list:
        print_list(given.mix)
        return
    if given.list_own_faults:
        print_own_faults()
        return
    if given.list_extensions:
        print_extension_switches(parser, given.extension, given.mix)
        return
    if given.list_extension_faults:
        print_extension_faults()
        return
    if given.list_message_switches:
        print_message_switches(given.mix)
        return
    if given.list_message_faults:
        print_message_faults()
        return
    if given.port is None:
        parser.error("--port is required")
    if min(given.attempt_window, given.attempts, given.first_id) <= 0:
        parser.error("--attempt-window, --attempts and --first-id must be positive")
    if given.radius < 0:
        parser.error("--radius must not be negative")
    if given.own_fault and (given.fault or given.twin):
        parser.error("--own-fault goes with neither --fault nor --twin; for no bug, use --own-types")
    if given.extension_fault and (given.fault or given.twin or given.own_fault):
        parser.error("--extension-fault goes with none of --fault, --twin and --own-fault")
    message_switches = chosen_message_switches(parser, given)
    switches = frozenset(given.switch) - message_switches
    switches |= frozenset() if given.mix is None else mix(given.mix)
    extensions = frozenset(given.extension)
    faulty = chosen_message_fault(parser, given) if given.message_fault else None
    if given.extension_fault:
        from .extensions.faults import EXTENSION_FAULTS
        if given.extension_fault not in EXTENSION_FAULTS:
            parser.error(f"no fault is called {given.extension_fault}; see --list-extension-faults")
        chosen = EXTENSION_FAULTS[given.extension_fault]
        faulty = chosen.relay
        extensions |= chosen.extensions
        switches |= chosen.switches
    if extensions or switches - SWITCHES.keys():
        from .extensions.selection import UsageError, switches_for
        try:
            switches = switches_for(extensions, switches, given.mix)
        except UsageError as error:
            parser.error(str(error))
    if given.fault:
        from .faults import FAULTS
        if given.fault not in FAULTS:
            parser.error(f"no fault is called {given.fault}; see --list")
        faulty = FAULTS[given.fault].twin if given.twin else FAULTS[given.fault].relay
        switches |= FAULTS[given.fault].switches
        listens_itself = faulty.serve_forever is not Relay.serve_forever
        if given.transport == "gns" and (FAULTS[given.fault].rule in STREAM_RULES or listens_itself):
            parser.error(f"--fault {given.fault} needs --transport tcp")
    if given.own_fault:
        from .dialect.faults import OWN_FAULTS
        if given.own_fault not in OWN_FAULTS:
            parser.error(f"no fault is called {given.own_fault}; see --list-own-faults")
        faulty = OWN_FAULTS[given.own_fault].relay

    own_types = given.own_types or bool(given.own_fault)
    settings = Settings(given.port, given.max_players, given.handshake_timeout, given.idle_timeout,
                        given.attempt_window, given.attempts, given.first_id, switches | message_switches,
                        given.mix or 0, given.radius, given.password, given.identities, own_types, extensions,
                        given.transport, given.gns_library, given.loss, given.lag)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: os._exit(0))  # there is nothing to save, or worth freeing
    gc.freeze()  # what was imported is never garbage
    try:
        build_relay(settings, faulty).serve_forever()
    except UnusableLibrary as error:
        parser.exit(2, f"{error}\nName the library's file with --gns-library.\n")
    except (OSError, OverflowError) as error:
        sys.exit(f"cannot serve on port {given.port}: {error}")
