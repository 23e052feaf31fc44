import numpy as np

from propagation.imports.fingerprints import fingerprints_of
from propagation.reading import interpret, open_table, read_feedback

FILE = b"""person,concept,item,action,rating,time,id
ann,red,,like,,2024-01-01,
bob,,w1,,4,2024-01-02,
ann,red,,like,,2024-01-01,
ann,red,,,,,
ann,red,,,,,7
bob,red,,,,,7
ann,red,,,,,obum-01234567-fffffffffffffffe
"""
# Users' databases hold these numbers.
STORED = [
    3860190136653908890,
    -4400957946992528976,
    4415718274431188232,
    -5654516616901929875,
    -4683531338137135192,
    -4683531338137135192,
    -2,
]


def test_every_kind_of_row_keeps_its_fingerprint():
    table = open_table("f.csv", FILE)
    rows = read_feedback(table, interpret(table, None, (1, 5))[0], str, str)
    from_file, from_api = (fingerprints_of(rows, "0123456789abcdef", digest) for digest in ("digest", ""))
    assert from_file.cells(np.arange(7)) == STORED
    assert from_api.cells(np.arange(7)) == [None] * 4 + STORED[4:]
    assert from_file.is_first.tolist() == from_api.is_first.tolist() == [True] * 5 + [False, True]
