"""The example relay, with a parser that lets through the breaches of some productions of JSON's grammar."""

import os
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pyrelay.cli import main  # noqa: E402
from pyrelay.faults.registry import fault  # noqa: E402
from pyrelay.relay import Relay  # noqa: E402

# Every production of RFC 8259, with the DIGIT and HEXDIG that it takes from RFC 5234. Each has what a lenient
# parser overlooks there: a pattern, and what it reads in its place.
LENIENCIES = {
    "json-text": (r"\}(;|,|//.*)$", "}"),
    "begin-array": (r":\(", ":["),
    "begin-object": (r'^"', '{"'),
    "end-array": (r"(\[\d+)\}", r"\1]}"),
    "end-object": (r'(\{"\w+":\d+)\]', r"\1}]"),
    "name-separator": (r'"=', '":'),
    "value-separator": (r"(\d);", r"\1,"),
    "ws": (r":[\f\0\xa0]", ":"),
    "value": (r":undefined", ":null"),
    "false": (r"(?i):false", ":false"),
    "null": (r"(?i):null", ":null"),
    "true": (r"(?i):true", ":true"),
    "object": (r'([{,]),"', r'\1"'),
    "member": (r",(\w+):", r',"\1":'),
    "array": (r"([\[,]),(\d)", r"\1\2"),
    "number": (r":\+|:0x(\d+)|:([\d.]+)f", r":\1\2"),
    "decimal-point": (r"(\.\d+)\.\d+", r"\1"),
    "digit1-9": (r"(:-?)0([1-9])", r"\1\2"),
    "e": (r"(:\d+)d(\d)", r"\1e\2"),
    "exp": (r"(\d)E-(,)|(\de\d+)\.\d+", r"\1\2\3"),
    "frac": (r"(\d)\.(\D)", r"\1\2"),
    "int": (r"(:-?)\.", r"\g<1>0."),
    "minus": (r":-[- ]", ":-"),
    "plus": (r"e\+\+", "e+"),
    "zero": (r":00+", ":0"),
    "string": (r'" "', ""),
    "char": (r'\\([^"\\/bfnrtu\t])', r"\1"),
    "escape": (r"\\\t", r"\\t"),
    "quotation-mark": (r":'(\w*)'", r':"\1"'),
    "unescaped": (r'("\w+)[\x01-\x1f]', r"\1 "),
    "digit": (r"(:\d+)(_|\u0661)", r"\1"),
    "hexdig": (r'\\u(?![0-9a-fA-F]{4})[^"]*', "A"),
}


def read_leniently(text, productions):
    for production in productions:
        text = re.sub(*LENIENCIES[production], text)
    return text


@fault("FRM-10")
class Lenient(Relay):
    """Overlooks breaches of the productions that LENIENT_ABOUT names."""

    def parse(self, text):
        try:
            return super().parse(text)
        except ValueError:
            return super().parse(read_leniently(text, os.environ["LENIENT_ABOUT"].split()))


if __name__ == "__main__":
    main()
