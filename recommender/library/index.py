"""Asking the database's full-text index, which the `keep_full_text_index` migration makes."""

import unicodedata

import orjson
from django.db import connection

from propagation.engine.arrays import Ints
from recommender.library.query import Term
from recommender.library.shelf import number_columns


class SQLiteIndex:
    MATCHING = "SELECT rowid AS id FROM item_search WHERE item_search MATCH %s"

    def matching(self, terms: list[Term], *, in_heading: bool = False) -> Ints:
        """The items of any ontology that match; with `in_heading`, by their title, authors or id."""
        return number_columns(self.MATCHING, [self._expression(terms, in_heading)], "id")[0]

    def ranked(self, terms: list[Term], items: list[int]) -> list[int]:
        # The plus keeps the list a filter: as an index it would run the whole search again for each item.
        sql = (
            f"{self.MATCHING} AND rowid BETWEEN %s AND %s AND +rowid IN (SELECT value FROM json_each(%s)) "
            "ORDER BY bm25(item_search, 8, 4, 4, 1), rowid DESC"
        )
        return _keys(sql, [self._expression(terms), min(items), max(items), orjson.dumps(items).decode()])

    def _expression(self, terms: list[Term], in_heading: bool = False) -> str:
        def phrase(term: Term) -> str:
            return f'"{" ".join(term.words)}"{"*" * term.is_prefix}'

        wanted = " AND ".join(phrase(term) for term in terms if not term.is_excluded)
        excluded = "".join(f" NOT {phrase(term)}" for term in terms if term.is_excluded)
        return f"{{title authors ident}}: ({wanted})" if in_heading else f"({wanted}){excluded}"


class PostgreSQLIndex:
    def matching(self, terms: list[Term], *, in_heading: bool = False) -> Ints:
        column = "search_heading" if in_heading else "search_all"
        # The subquery hides how common the words are, which keeps the planner from reading every vector.
        sql = f"SELECT id FROM propagation_item WHERE {column} @@ (SELECT to_tsquery('english', %s))"
        return number_columns(sql, [self._expression(terms)], "id")[0]

    def ranked(self, terms: list[Term], items: list[int]) -> list[int]:
        sql = (
            "SELECT id FROM propagation_item, to_tsquery('english', %s) AS query WHERE id = ANY(%s) "
            "ORDER BY ts_rank(search_all, query, 1) DESC, id DESC"
        )
        return _keys(sql, [self._expression([term for term in terms if not term.is_excluded]), items])

    def _expression(self, terms: list[Term]) -> str:
        def phrase(term: Term) -> str:
            words = " <-> ".join(f"'{word}'" for word in term.words)
            return f"{'!' * term.is_excluded}({words}{':*' * term.is_prefix})"

        spelt_out = unicodedata.normalize("NFD", " & ".join(map(phrase, terms)))
        return "".join(character for character in spelt_out if not "\u0300" <= character <= "\u036f")


def _keys(sql: str, parameters: list[object]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)  # type: ignore[arg-type]
        return [row[0] for row in cursor.fetchall()]


def full_text_index() -> SQLiteIndex | PostgreSQLIndex:
    return PostgreSQLIndex() if connection.vendor == "postgresql" else SQLiteIndex()
