"""The full-text index of items. No model describes it.

SQLite drops a table's triggers when Django rebuilds the table. A later migration that alters Item must
therefore run `drop` before and `create` after.
"""

from typing import Any

from django.db import migrations

COLUMNS = "title, authors, ident, text"
NEW, OLD = (", ".join(f"{row}.{name}" for name in ["id", *COLUMNS.split(", ")]) for row in ("new", "old"))
ADD = f"INSERT INTO item_search (rowid, {COLUMNS}) VALUES ({NEW});"
REMOVE = f"INSERT INTO item_search (item_search, rowid, {COLUMNS}) VALUES ('delete', {OLD});"


def vector(text: str, weight: str) -> str:
    """Without accents, and with punctuation as spaces, so that words split as they do on SQLite."""
    plain = rf"regexp_replace(normalize({text}, NFD), '[\u0300-\u036f]', '', 'g')"
    return f"setweight(to_tsvector('english', regexp_replace({plain}, '[[:punct:]]', ' ', 'g')), '{weight}')"


# A tsvector holds at most 1 MB.
HEADING = " || ".join([vector("left(title, 2000)", "A"), vector("left(authors, 5000) || ' ' || ident", "B")])
EVERYTHING = f"{HEADING} || {vector('left(text, 100000)', 'D')}"

CREATE = {
    "sqlite": [
        f"CREATE VIRTUAL TABLE item_search USING fts5({COLUMNS}, content='propagation_item', "
        "content_rowid='id', tokenize='porter unicode61 remove_diacritics 2')",
        f"CREATE TRIGGER item_search_add AFTER INSERT ON propagation_item BEGIN {ADD} END",
        f"CREATE TRIGGER item_search_remove AFTER DELETE ON propagation_item BEGIN {REMOVE} END",
        f"CREATE TRIGGER item_search_change AFTER UPDATE OF {COLUMNS} ON propagation_item "
        f"WHEN ({NEW}) IS NOT ({OLD}) BEGIN {REMOVE} {ADD} END",
        "INSERT INTO item_search (item_search) VALUES ('rebuild')",
    ],
    "postgresql": [
        f"ALTER TABLE propagation_item ADD search_heading tsvector GENERATED ALWAYS AS ({HEADING}) STORED, "
        f"ADD search_all tsvector GENERATED ALWAYS AS ({EVERYTHING}) STORED",
        "CREATE INDEX item_search_heading ON propagation_item USING gin (search_heading)",
        "CREATE INDEX item_search_all ON propagation_item USING gin (search_all)",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER IF EXISTS item_search_{name}" for name in ("add", "remove", "change")),
        "DROP TABLE item_search",
    ],
    "postgresql": ["ALTER TABLE propagation_item DROP search_heading, DROP search_all"],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement, None)


def drop(apps: Any, editor: Any) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("recommender", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
