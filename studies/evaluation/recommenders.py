"""The recommenders and their baselines, side by side in the temporal protocol on items."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core.errors import InputError
from propagation.engine import Model, Parameters, make_model
from propagation.engine.arrays import Floats, Ints, in_blocks
from recommender.ranking import METHODS, Ranker, Taste, study_readers
from recommender.ranking.readers import approvals

from .contenders import Contender, Fitted, line_up, method_for
from .data import History
from .experiment import Experiment, Tally
from .items import ItemProtocol, list_measures, row_of
from .running import Outcome, Progress, score, unreported

CURVE_AMOUNTS = (1, 5, 20)
BASELINES = {
    "popularity": ("Popularity", "The same list for all: what most other people took."),
    "neighbours": ("Item neighbours", "Items taken by the same people as the person's own, by cosine."),
}


@dataclass(frozen=True)
class Lister:
    """Names a way to make lists, where a contender has its method."""

    key: str

    def learn(self, crowd: History, design: Any) -> Any:
        raise InputError("Recommenders are tested on items only.")


class Crowd:
    """All that the five contenders learn from one fold's other people."""

    def __init__(self, protocol: ItemProtocol, crowd: History, parameters: Parameters) -> None:
        self.protocol, self.length = protocol, protocol.design.list_length
        self.parameters, self.model = parameters, _learned(crowd, protocol, parameters)
        approved = approvals(crowd.log, crowd.weights, crowd.at)
        readers = study_readers(protocol.catalogue, self.model, crowd.evidence(parameters), approved)
        self.ranker = Ranker(protocol.catalogue, readers)
        self.taken = protocol.as_table(*approved[:2])
        self.counts = self.taken.sum(axis=0)

    @cached_property
    def unit_columns(self) -> Any:
        return (self.taken * (1 / np.sqrt(self.counts.clip(1)))).tocsc()

    def lists(self, shown: History, people: Ints) -> Iterator[dict[str, Ints]]:
        """Each person's list by each contender, as places in the catalogue."""
        catalogue, evidence = self.protocol.catalogue, shown.evidence(self.parameters)
        keys = catalogue.keys
        own, popular = self.protocol.approved(shown), _falling(self.counts, len(self.counts))
        for block in in_blocks(people, self.ranker.people_at_once):
            rows = [(row_of(self.protocol.seen, person), row_of(own, person)) for person in block]
            tastes = [
                Taste(self.model.profile(evidence, person).interest, keys[seen], liked=keys[liked])
                for person, (seen, liked) in zip(block, rows, strict=True)
            ]
            chosen = {name: self.ranker.lists(tastes, name, self.length) for name in METHODS}
            for number, (seen, liked) in enumerate(rows):
                first = popular[: self.length + len(seen)]
                cosines = self.unit_columns.T @ self.unit_columns[:, liked].sum(axis=1)
                cosines[seen] = 0
                yield {name: catalogue.item[lists[number]] for name, lists in chosen.items()} | {
                    "popularity": first[~np.isin(first, seen)][: self.length],
                    "neighbours": _falling(cosines, self.length),
                }


def score_all(experiment: Experiment, parameters: Parameters, progress: Progress = unreported) -> Outcome:
    """The recommenders if the design predicts items, and otherwise the models."""
    if experiment.design.on_items:
        return score_recommenders(experiment, parameters, progress)
    return score(experiment, line_up(parameters), progress)


def score_recommenders(
    experiment: Experiment, parameters: Parameters, progress: Progress = unreported, *, curve: bool = True
) -> Outcome:
    """A limit on the feedback shown never makes a seen item a candidate again."""
    protocol, size = experiment.protocol, len(experiment.people)
    assert isinstance(protocol, ItemProtocol)
    if not size:
        raise InputError("None of the people asked for has feedback that this protocol holds out.")
    contenders = [
        Contender(key, title, about, Lister(key)) for key, (title, about) in (METHODS | BASELINES).items()
    ]
    outcome, split = Outcome(experiment, contenders), experiment.splits[0]
    for contender in contenders:
        outcome.tallies[contender.method] = defaultdict(lambda: Tally(1, size))
        outcome.curves[contender.method] = defaultdict(lambda: Tally(1, size))
    plenty = np.quantile(split.amounts[experiment.people], 0.9) if curve else 0
    amounts, done = [*(amount for amount in CURVE_AMOUNTS if amount < plenty), None], 0
    for people, others in experiment.crowds():
        progress(done / (size * len(amounts)), "Learning from other people")
        outcome.crowd_sizes.append(len(np.unique(others.log.person)))
        crowd = Crowd(protocol, others, parameters)
        for amount in amounts:
            for person, lists in zip(people, crowd.lists(split.limited(amount).shown, people), strict=True):
                progress((done := done + 1) / (size * len(amounts)), "Recommending")
                _record(outcome, person, amount, lists, row_of(protocol.hits, person))
    return outcome


def _record(outcome: Outcome, person: int, amount: int | None, lists: dict[str, Ints], hits: Ints) -> None:
    cell = 0, np.searchsorted(outcome.experiment.people, person)
    for key, listed in lists.items():
        measures = list_measures(listed, hits, outcome.experiment.design.list_length)
        outcome.curves[Lister(key)][amount].values[cell] = measures["ndcg"]
        for name, value in measures.items() if amount is None else ():
            outcome.tallies[Lister(key)][name].values[cell] = value


def _learned(crowd: History, protocol: ItemProtocol, parameters: Parameters) -> Model:
    scorer = method_for(parameters).learn(crowd, protocol.design)
    return scorer.model if isinstance(scorer, Fitted) else make_model(crowd.scope, parameters)


def _falling(scores: Floats, count: int) -> Ints:
    """The places of the highest positive scores."""
    found = np.flatnonzero(scores > 0)
    if len(found) > count:
        found = np.sort(found[np.argpartition(-scores[found], count - 1)[:count]])
    return found[np.argsort(-scores[found], kind="stable")]
