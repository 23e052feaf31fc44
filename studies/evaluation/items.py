"""The temporal protocol on items: which unseen items did each person go on to take?"""

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from propagation.engine.arrays import Ints
from recommender.ranking import Catalogue
from recommender.ranking.readers import approvals

from .data import History
from .temporal import TemporalProtocol


class ItemProtocol(TemporalProtocol):
    """Every item of the context is a candidate, but for those that the person met before the cut."""

    def _hold_out(self) -> None:
        data, known = self.data, self.known.log
        self.catalogue = Catalogue(data.scope, data.tags, data.years)
        self.concepts = self.catalogue.concepts
        self.seen = self.as_table(known.person, known.item)
        taken = self.approved(self.later)
        self.hits = self._hits = taken > self.seen
        self.eligible = np.flatnonzero(np.diff(self.hits.indptr))
        if not len(self.eligible):
            raise InputError("After the cut, nobody liked an item of this context that was new to them.")
        unread = np.bincount(self.seen.indices, minlength=len(self.catalogue)) == 0
        self.facts |= {"items": len(self.catalogue), "unread_share": float(unread[self.hits.indices].mean())}

    @property
    def width(self) -> int:
        return max(1, len(self.catalogue) // 4)  # no table has a column per item, but time grows with them

    def approved(self, history: History) -> csr_array:
        return self.as_table(*approvals(history.log, history.weights, history.at)[:2])

    def as_table(self, people: Ints, items: Ints) -> csr_array:
        """People × places in the catalogue, with 1 for each pair."""
        places = self.catalogue.places(items)
        cells = people[places >= 0], places[places >= 0]
        table = csr_array((np.ones(len(cells[0])), cells), (self.data.log.people, len(self.catalogue)))
        table.data[:] = 1
        return table


def row_of(table: csr_array, person: int) -> Ints:
    return table.indices[table.indptr[person] : table.indptr[person + 1]]


def list_measures(listed: Ints, hits: Ints, length: int) -> dict[str, float]:
    """A list that is too short is not excused: its empty places are misses."""
    found, discounts = np.isin(listed, hits), 1 / np.log2(np.arange(length) + 2)
    return {
        "ndcg": discounts[: len(listed)][found].sum() / discounts[: len(hits)].sum(),
        "precision": found.sum() / length,
        "recall": found.sum() / len(hits),
        "coverage": len(listed) / length,
    }
