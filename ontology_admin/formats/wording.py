"""Small phrases for warnings and reports."""

from collections.abc import Collection
from itertools import islice


def counted(number: int, noun: str) -> str:
    """“1 link”, “2,300 links”."""
    plural = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{plural}"


def examples(names: Collection[str], shown: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(islice(names, shown)) + more
