"""Run as a program: parses RDF from standard input and keeps none of it, to show that this can be done.

It has less stack than any thread of ours. `result` is empty, or else the start of an IRI that is too long.
"""

import sys
import threading
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

STACK_BYTES = 1024 * 1024


def first_long_name(data: bytes, extension: str, most: int) -> str:
    syntax = ox.RdfFormat.from_extension(extension)
    with suppress(SyntaxError):  # the real reading explains it
        for quad in ox.parse(data, syntax, base_iri="https://obum.invalid/", lenient=True):
            term = quad.object
            if isinstance(term, ox.Triple):
                break
            name = (term.language or term.datatype.value) if isinstance(term, ox.Literal) else term.value
            if len(name) > most and not name.startswith("data:"):
                return name[:100]
    return ""


def main() -> None:
    found = first_long_name(sys.stdin.buffer.read(), sys.argv[1], int(sys.argv[2]))
    Path("result").write_bytes(found.encode())


if __name__ == "__main__":
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=main).start()
