"""The protocol for logs: one cut in time, the same for everybody."""

import numpy as np
from scipy.sparse import csr_array

from core.errors import InputError
from propagation.engine import Evidence
from propagation.engine.arrays import Floats, Ints, owners

from .data import History, places_within
from .design import Design
from .measures import Answers
from .splits import Protocol, Question, Split


class TemporalProtocol(Protocol):
    """Every leaf is ranked, and those with positive feedback after the cut are the hits."""

    fold_count = 3

    def __init__(self, data: History, design: Design) -> None:
        super().__init__(data, design)
        times = data.times
        happened = times <= data.at
        last_shown, self.cut = cut_between(times[happened], design.cut)
        self.known = data.with_log(data.log.take(times < self.cut), last_shown)
        self.later = data.with_log(data.log.take(happened & (times >= self.cut)))
        with_feedback = len(np.unique(data.log.person[happened]))
        self.facts = {"cut": self.cut, "shown_share": len(self.known.log) / int(happened.sum()),
                      "with_feedback": with_feedback}  # fmt: skip
        self._hold_out()

    def _hold_out(self) -> None:
        scope = self.data.scope
        self.concepts = np.unique(scope.concept[scope.node[scope.is_leaf]])
        if len(self.concepts) < 2:
            raise InputError("This context has fewer than two leaves, so there is nothing to rank.")
        later = self.later.evidence()
        self._hits = self._on_leaves(later, later.feedback.clip(0))
        self.eligible = np.flatnonzero(np.diff(self._hits.indptr))
        if not len(self.eligible):
            raise InputError("Nobody gave positive feedback on a leaf of this context after the cut.")

    def split(self, number: int, people: Ints) -> Split:
        shown = self.known.of(people)
        latest_first = places_within(shown.log.person[::-1], -shown.times[::-1])[::-1]
        return Split(shown, latest_first, self._hits)

    def ask(self, split: Split, people: Ints) -> Question:
        truth, length = split.truth(people, 0.0), self.design.list_length
        evidence = split.shown.evidence()
        met = split.shown.derive("met", lambda: self._on_leaves(evidence, np.ones(len(evidence.concept))))
        only_new = np.where(met[people].toarray() > 0, np.nan, truth)
        lists = {"": truth, "new_": only_new}
        return Question(
            self.concepts, {key: Answers(each, length, graded=False) for key, each in lists.items()}
        )

    def _on_leaves(self, evidence: Evidence, values: Floats) -> csr_array:
        kept = self.data.scope.is_leaf[evidence.concept] & (values > 0)
        cells = owners(evidence.start)[kept], np.searchsorted(self.concepts, evidence.concept[kept])
        return csr_array((values[kept], cells), (evidence.people, len(self.concepts)))


def cut_between(times: Floats, share: float) -> tuple[float, float]:
    """The two neighbouring times between which the share of earlier events comes closest to `share`."""
    moments, counts = np.unique(times, return_counts=True)
    if len(moments) < 2:
        raise InputError("The events have no times, or all the same one, so none is later than another.")
    last = int(np.abs(np.cumsum(counts)[:-1] - share * len(times)).argmin())
    return float(moments[last]), float(moments[last + 1])
