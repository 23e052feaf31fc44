"""Refuses files that are small, but would expand or nest until a parser runs out of memory or stack."""

import re
from pathlib import Path
from typing import Any

from core import limits
from core.confined import python_program, run_parser
from core.errors import InputError

_GAP = r"(?:\s|#[^\r\n]*+)*+"
_PREFIX = re.compile(rf"(?i:prefix)(?<![\w:/#-].{{6}}){_GAP}[^\s:<#]*+:{_GAP}<([^<>]*+)>")
_BASE = re.compile(rf"(?i:base)(?<![\w:/#-].{{4}}){_GAP}<([^<>]*+)>")
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_XML_SCOPED = re.compile(rb' xml(?:ns[^=\s]*+|:base|:lang)="([^"]{%d}[^"]*+)"' % limits.NAMESPACE_LENGTH)


def check_namespace(name: str, length: int) -> None:
    """Each use of a prefix or base repeats it in full."""
    if length > limits.NAMESPACE_LENGTH:
        raise InputError(
            f"{name}: a prefix, base or language stands for more than {limits.NAMESPACE_LENGTH} characters."
        )


def check_nesting(name: str, line: int | None, depth: int) -> None:
    if depth > limits.NESTING:
        place = f"{name}, line {line}" if line else name
        raise InputError(f"{place}: this is nested past the limit of {limits.NESTING}.")


def check_json(name: str, document: Any) -> None:
    level, depth = [document], 0
    while level:
        check_nesting(name, None, depth := depth + 1)
        inner = (value for outer in level for value in (outer.values() if type(outer) is dict else outer))
        level = [value for value in inner if type(value) in (dict, list)]


def check_xml(name: str, xml: bytes) -> None:
    """`xml` is as lxml writes it, with entities expanded and double quotes."""
    for found in _XML_SCOPED.finditer(xml):
        check_namespace(name, len(found[1]))


def check_turtle(name: str, text: str) -> None:
    for found in _PREFIX.finditer(text):
        check_namespace(name, len(found[1]))
    length = 0
    for found in _BASE.finditer(text):
        length = len(found[1]) + (0 if _ABSOLUTE.match(found[1]) else length)
        check_namespace(name, length)
    if text.count("<<") > limits.NESTING:  # quoted statements are the one thing that is parsed by recursion
        try_parsing(name, text, "ttl", "Its quoted statements (<< >>) are nested too deeply.")


def try_parsing(name: str, text: str, extension: str, advice: str) -> None:
    """Parse in another process first, where only that can tell whether it is safe."""
    data = text.encode()
    program = python_program(Path(__file__).with_name("trial_process.py"), extension, str(limits.IRI_LENGTH))
    if too_long := run_parser(name, program, data, len(data), advice):
        raise long_iri(name, too_long.decode())


def long_iri(name: str, iri: str) -> InputError:
    return InputError(f"{name}: “{iri[:60]}…” is longer than the limit of {limits.IRI_LENGTH:,} characters.")
