"""Whatever a reader is given, out comes an InputError or a result that can be stored."""

import gzip
import json
import lzma
import math
import random
import re
import tarfile
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import limits
from core.errors import InputError
from core.tables import write_table
from propagation.reading import Interpretation
from propagation.reading.numbers import parse_number
from propagation.reading.times import EARLIEST, LATEST, TimeParser
from tests.bad_input.readers import GRAPH, SAMPLES, documents, ontology
from tests.conftest import WINE
from tests.library.samples import zipped

TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
ODD = [
    *"\0\r\n\t \"'\\,;|:#!@%&<>()[]{}=-.$~^/é²٣İ\u2028\ufeff",
    *("NaN", "Infinity", "-inf", "1e999", "1e308", "9" * 5000, "null", "true", "[]", "{}", '""', "0", "-1"),
    *(
        "\\u0000",
        "\\ud800",
        "%00",
        "%ff",
        "&#0;",
        "&#xd800;",
        "_:a",
        "http://[",
        "<!--",
        "sep=",
        " > ",
        "Total",
    ),
]
DRILL_CASES = 4000


def mutated(text, chance):
    """The text with a few tokens or lines dropped, repeated, moved or replaced, and perhaps a wrong byte."""
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        parts = (text.splitlines(True) if chance.random() < 0.15 else TOKEN.findall(text)) or [""]
        at, other = chance.randrange(len(parts)), chance.randrange(len(parts))
        new = chance.choice([[], [chance.choice(ODD)], [chance.choice(ODD)], parts[other : other + 3]])
        parts[at : at + chance.choice([0, 1, 1, 1, 2, 8, len(parts)])] = new
        text = "".join(parts)
    data = bytearray(text.encode())
    if data and chance.random() < 0.1:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def check_storable(value):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for part in value:
            check_storable(part)
    elif isinstance(value, float):
        assert abs(value) <= limits.LARGEST_NUMBER
    elif isinstance(value, str):
        assert b"\0" not in value.encode(), value


def check(read, data):
    try:
        result = read(data)
    except InputError as error:
        result = str(error)
        assert len(result) < 20_000
    check_storable(result)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32))
def test_a_damaged_file(name, seed):
    check(SAMPLES[name].read, mutated(SAMPLES[name].text, random.Random(seed)))


@pytest.mark.drill
@pytest.mark.parametrize("name", SAMPLES)
def test_many_damaged_files(name):
    chance, failures = random.Random(name), {}
    for _ in range(DRILL_CASES):
        data, start = mutated(SAMPLES[name].text, chance), time.process_time()
        try:
            check(SAMPLES[name].read, data)
            assert time.process_time() - start < 5
        except Exception as error:
            failures.setdefault(repr(error)[:60], data)
    assert not failures


@pytest.mark.parametrize(
    ("read", "data"),
    [
        (ontology, b"level 1,level " + b"9" * 5000 + b"\na,b\n"),
        (SAMPLES["relations"].read, b"person" + b"9" * 30_000 + b",other\na,b\n"),
        (documents("a"), zipped({"name": "words"}).replace(b"name", bytes(4))),
        (ontology, b'{"a\\u0000\\ud800": 1}\n{"b": 2}'),
    ],
    ids=["endless level number", "endless header", "member without a name", "quoted NUL"],
)
def test_a_file_that_once_broke_a_reader(read, data):
    check(read, data)


def tarred(content):
    member = tarfile.TarInfo("é.txt")
    member.size = len(content)
    return member.tobuf(tarfile.PAX_FORMAT) + content.ljust(512, b"\0")


PACKED = {
    "zip": (documents("a"), zipped({"é.txt": "Some words", "b.txt": "More"})),
    "tar": (documents("a"), tarred(b"Some words")),
    "xz": (documents("a"), lzma.compress(b"Some words")),
    "gzip": (ontology, gzip.compress(WINE, mtime=0)),
    "xlsx": (ontology, write_table(["id", "parent"], [["a", "b"]], "xlsx")),
}


@pytest.mark.parametrize("share", [0.02, pytest.param(1, marks=pytest.mark.drill)])
@pytest.mark.parametrize("name", PACKED)
def test_damaged_packing(name, share):
    (read, original), chance = PACKED[name], random.Random(name)
    for _ in range(int(share * (200 if name == "xlsx" else DRILL_CASES))):  # a spreadsheet starts a process
        data = bytearray(original)
        for _ in range(chance.randint(1, 4)):
            data[-chance.randrange(min(len(data), 2000))] = chance.choice([0, 255, chance.randrange(256)])
        check(read, bytes(data))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "T:1", "CLASS", "is_a", "\0"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "val"]), inner),
    max_leaves=4,
)


@settings(max_examples=150)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=5), JSON)
def test_any_value_anywhere_in_obo_graphs(path, value):
    inner = graph = json.loads(json.dumps(GRAPH))
    for step in path:
        if inner and isinstance(inner, dict | list):
            outer, key = (
                inner,
                list(inner if isinstance(inner, dict) else range(len(inner)))[step % len(inner)],
            )
            inner = outer[key]
    outer[key] = value
    check(ontology, json.dumps({"graphs": [graph]}).encode())


PIECES = [
    "0",
    "1",
    "9",
    "12",
    "31",
    "2024",
    "99999999999",
    "0001",
    "-",
    "+",
    ".",
    ",",
    ":",
    "/",
    "e",
    "E",
    "T",
    "Z",
    "pm",
    "Feb",
    "GMT",
    "UTC",
    "(",
    ")",
    "nan",
    "inf",
    "٣",
    "²",
]
CELLS = st.lists(st.sampled_from([*PIECES, " "]), max_size=12).map("".join)


@settings(max_examples=200)
@given(CELLS, st.sampled_from(["", ".", ","]))
def test_any_number(text, decimal):
    with suppress(InputError):
        assert math.isfinite(parse_number(text, decimal) * limits.TABLE_ROWS)


@settings(max_examples=200)
@given(CELLS, st.sampled_from(["", "unix", "spreadsheet", "%Y %z"]), st.sampled_from(["", "Europe/Rome"]))
def test_any_time(text, time_format, zone):
    with suppress(InputError):
        assert EARLIEST <= TimeParser(Interpretation(time_format=time_format, zone=zone))(text) < LATEST
