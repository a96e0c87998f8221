"""`relaycheck validate`."""

import pytest
from support import BROKEN, HELD, ROOT, UNTESTED, relaycheck, write

HELLO = b'{"type":"hello","protocolVersion":2}'
WELCOME = b'{"type":"welcome","playerId":1}'
JSON_TEST_SUITE = ROOT.parent / "shared" / "json-test-suite" / "test_parsing"


def transform(x):
    return b'{"type":"transform","x":%s,"y":0,"z":0,"angleZ":0,"cellId":"0000003C"}' % x


def lines(*packets):
    return b"".join(packet + b"\n" for packet in packets)


def findings(content, *options, status=HELD):
    return relaycheck("validate", "--json", *options, stdin=content, status=status).json_lines()


def rules(content, *options, status=HELD):
    return [(finding["rule"], finding["level"]) for finding in findings(content, *options, status=status)]


def test_valid_packets_of_either_direction_give_no_output():
    assert relaycheck("validate", stdin=lines(HELLO, WELCOME, transform(b"1"))).stdout == ""


def test_messages_give_file_line_rule_and_member():
    good = write("good.jsonl", lines(HELLO))
    bad = write("bad.jsonl", lines(HELLO, transform(b'"1"')))
    outcome = relaycheck("validate", "--from", "client", good, bad, status=BROKEN)
    assert outcome.stdout.startswith("bad.jsonl:2: TRN-3 x: ")


def test_json_gives_one_finding_a_line():
    found = findings(lines(b"[]", HELLO, transform(b"NaN")), "--from", "client", status=BROKEN)
    assert [(finding["line"], finding["rule"]) for finding in found] == [(1, "FRM-5"), (3, "FRM-6")]
    assert all(finding["message"] for finding in found)


def test_the_direction_decides():
    assert rules(lines(WELCOME), "--from", "relay") == []
    assert rules(lines(WELCOME), "--from", "client", status=BROKEN) == [("SES-7", "MUST")]
    assert rules(lines(transform(b"1")), "--from", "relay", status=BROKEN)[0][1] == "MUST"


@pytest.mark.parametrize("options, status", [([], HELD), (["--strict"], BROKEN)])
def test_a_should_fails_only_if_strict(options, status):
    content = lines(transform(b"10000001"))
    assert rules(content, "--from", "client", *options, status=status) == [("TRN-7", "SHOULD")]


@pytest.mark.parametrize("packet", [b"\xef\xbb\xbf" + HELLO, b'{"type":"keepAlive","a":1,"a":2}'])
def test_an_open_input_gets_a_note_and_never_fails(packet):
    assert rules(lines(HELLO, packet), "--from", "client", "--strict") == [("O-16", "OPEN")]


def test_crlf_and_empty_lines_are_accepted_and_counted():
    content = HELLO + b"\r\n\r\n\n[]\r\n"
    assert [finding["line"] for finding in findings(content, "--from", "client", status=BROKEN)] == [4]


@pytest.mark.parametrize(
    "resave",
    [
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: b"\xef\xbb\xbf" + content,
        lambda content: content + b"\n \t\r\n",
        lambda content: content.replace(b"{", b"\t{\t").replace(b"\n", b"\t\n"),
        lambda content: content.rstrip(),
    ],
    ids=["crlf", "bom", "blank-lines", "tabs", "no-last-newline"],
)
def test_layout_does_not_change_the_findings(resave):
    clean = lines(HELLO, transform(b"1"), transform(b"null"))
    assert findings(resave(clean), "--strict", status=BROKEN) == findings(clean, "--strict", status=BROKEN)


@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16LE", "UTF-16BE"])
def test_utf16_is_named_with_the_way_to_convert_it(encoding):
    outcome = relaycheck("validate", stdin=lines(HELLO).decode().encode(encoding), status=UNTESTED)
    assert f"iconv -f {encoding} " in outcome.stderr


def test_checking_goes_on_after_an_oversized_line():
    found = findings(lines(HELLO.ljust(1_000_000), HELLO, b"[]"), "--from", "client", status=BROKEN)
    assert [(finding["line"], finding["rule"]) for finding in found] == [(1, "FRM-4"), (3, "FRM-5")]


@pytest.mark.skipif(not JSON_TEST_SUITE.is_dir(), reason=f"no copy of JSONTestSuite at {JSON_TEST_SUITE}")
@pytest.mark.parametrize("prefix, valid", [("y_", True), ("n_", False)])
def test_json_test_suite(prefix, valid):
    paths = sorted(JSON_TEST_SUITE.glob(prefix + "*"))
    values = {path.name: path.read_bytes().rstrip(b"\n") for path in paths}
    values = {name: value for name, value in values.items() if b"\n" not in value}
    assert len(values) > 80
    content = lines(*(b'{"type":"keepAlive","value":%s}' % value for value in values.values()))
    found = findings(content, "--from", "client", "--strict", status=HELD if valid else BROKEN)
    rejected = {finding["line"] for finding in found if finding["level"] != "OPEN"}
    assert [name for line, name in enumerate(values, 1) if (line in rejected) == valid] == []
