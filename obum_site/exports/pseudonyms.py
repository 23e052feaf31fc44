"""Names for people that hold within one export, and the attributes that can go with them."""

import secrets
from collections import Counter
from collections.abc import Callable
from hashlib import blake2b

from propagation.profiles.roster import SMALLEST_ANONYMOUS_COHORT

Columns = dict[str, list[str]]  # for each attribute, each person's value or ""


def new_pseudonyms() -> Callable[[str], str]:
    """The key lives only in the function that is returned."""
    key = secrets.token_bytes(32)
    return lambda ident: "p" + blake2b(ident.encode(), key=key, digest_size=10).hexdigest()


def without_rare_values(columns: Columns) -> Columns:
    """Blanks values until all that is shown of a person is also true of at least four others.

    Attributes with the fewest values go first, as they cost the others least. Empty ones are dropped.
    """
    kept: Columns = {}
    groups = [0] * len(next(iter(columns.values()), ()))
    for name in sorted(columns, key=lambda name: (len(set(columns[name])), name)):
        pairs = list(zip(groups, columns[name], strict=True))
        sizes = Counter(pairs)
        kept[name] = [pair[1] if sizes[pair] >= SMALLEST_ANONYMOUS_COHORT else "" for pair in pairs]
        numbers: dict[tuple[int, str], int] = {}
        groups = [numbers.setdefault(pair, len(numbers)) for pair in zip(groups, kept[name], strict=True)]
    return {name: kept[name] for name in columns if any(kept[name])}
