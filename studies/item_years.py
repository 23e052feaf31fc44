"""The years in an items file, which only the recommenders need."""

from ontology_admin.formats.reading import load_files
from propagation.reading import Interpretation, interpret, open_table, read_items


def read_years(path: str, items: list[str] | None = None) -> tuple[list[int], list[int]]:
    """Positions in `items` (by default the file's), and their years. The file has been checked before."""
    chosen = Interpretation("items")
    table = open_table(*load_files([path])[0], chosen)
    described = read_items(table, interpret(table, chosen)[0], lambda concept: 0).fields
    years = {
        at: year
        for at, item in enumerate(items or described)
        if (year := described.get(item, {}).get("year"))
    }
    return list(years), list(years.values())
