import pytest

from propagation.imports import add_feedback, add_items
from propagation.models import Person

EXAMPLES = {
    "stout": [
        "Roasted malt and coffee, a black pint",
        "Creamy black pint with roasted barley",
        "Coffee malt pint",
    ],
    "white": [
        "Crisp citrus, chilled with fish",
        "Chilled and floral, citrus and apple",
        "Apple crisp with fish",
    ],
    "nebbiolo": [
        "Tar and roses, firm tannin",
        "Barolo with tannin and roses",
        "Barolo aged, tar and truffle",
    ],
}
UNTAGGED = {"u-stout": "Black coffee and roasted malt", "u-white": "Chilled citrus for fish", "u-odd": "Qqq"}


@pytest.fixture
def item_rows():
    examples = [
        {"item": f"{concept}{number}", "concept": concept, "title": title}
        for concept, titles in EXAMPLES.items()
        for number, title in enumerate(titles)
    ]
    return examples + [{"item": item, "title": title} for item, title in UNTAGGED.items()]


@pytest.fixture
def library(ontology, item_rows):
    """The wine ontology with three examples each of three concepts, and three untagged items."""
    add_items(ontology, item_rows)
    ontology.feedback.refresh_from_db()
    return ontology


@pytest.fixture
def people(library):
    add_feedback(
        library, [{"person": name, "concept": "wine", "action": "like"} for name in ("annika", "bosse")]
    )
    return list(Person.objects.filter(ontology=library).order_by("ident"))
