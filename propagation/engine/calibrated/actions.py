"""Actions as the chance that a person acts on a concept next: a logistic blend of a few signals."""

import dataclasses
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from ..arrays import Floats, Ints, entries, floats, ints, owners
from ..evidence import Declared, Evidence
from ..parameters import Parameters
from ..scope import Scope
from ..spreading import Fading, Sources, SpreadingModel
from .covariance import Kinship, rows_times
from .observations import Rows, nodes_of

BANDS = (slice(0, 4), slice(4, 16), slice(16, 64))  # of the crowd's patterns; each earns its own weight
KNOTS = np.log1p([1, 8, 64, 512])  # sizes of history at which the blend is learnt; it is linear between
UNKNOWN_SHARE = 0.03  # stands for every concept's popularity when there is no crowd

# The signals, in the order of `ActionModel.signals`, with their weights before any is learnt.
CROWD, OWN, NEAR, ALIKE, TOGETHER = slice(0, 6), slice(6, 10), 10, slice(11, 14), slice(14, 16)
USUAL_NEW = np.array([*(-1.2, 1, 0, 0, 0, 0), *(0, 0, 0, 0), 0.6, *(0, 0, 0), *(0, 0)])
USUAL_FAMILIAR = np.array([*(-0.5, 0.4, 0, 0, 0, 0), *(0.6, 1.2, 0.5, 0), 0.4, *(0, 0, 0), *(0, 0)])
USUAL_BLENDS = np.array([np.tile(usual, (len(KNOTS), 1)) for usual in (USUAL_NEW, USUAL_FAMILIAR)])
LEAST_OWN = 0.5  # even where nobody acts twice on a concept, acting on it shows interest


@dataclasses.dataclass(frozen=True, eq=False)
class ActionFit:
    """What the crowd's actions taught, by concept key, so that it outlives edits."""

    concepts: Ints  # all that were acted on, with:
    counts: Floats  # how many people did
    traits: Floats  # two logarithms, 0 for a usual concept: how often people return to it, and its trend
    patterns: Floats  # where each lies along the main differences between people
    company: Floats  # the product of two rows is how much acting on one concept predicts the other
    people: Floats  # how many have acted, and how many have any feedback
    blend: Floats  # (concepts new to the person, familiar ones) × knots × signals


class _Nearness(SpreadingModel):
    """What each node receives from the other nodes' values."""

    def __init__(self, scope: Scope, c: float | None) -> None:
        super().__init__(scope, Parameters())
        self.fading = Fading(scope, 1.0, c, "all")

    def _sources(self, evidence: Evidence, people: Ints) -> Sources:
        at = entries(evidence.start, people)
        start = np.append(0, np.cumsum(evidence.start[people + 1] - evidence.start[people]))
        sent = evidence.feedback[at]
        return Sources(start, self.scope.node[evidence.concept[at]], sent, np.zeros(len(at)), sent)

    def received(self, rows: Rows, values: Floats, nodes: Ints) -> Floats:
        nobody = Declared(np.zeros_like(rows.start), ints([]), floats([]))
        evidence = Evidence(self.scope, rows.start, self.scope.concept[rows.node], values, nobody, {})
        return np.maximum(self._matrix(evidence, np.arange(rows.people), self.scope.concept[nodes]), 0)

    def arriving(self, rows: Rows, values: Floats, node: int) -> Floats:
        """The part of each entry in what `node` receives."""
        distinct, place = np.unique(rows.node, return_inverse=True)
        return floats(values * self.fading.table(distinct, ints(node))[2][place, 0])


class Parts(NamedTuple):
    """An interest taken apart: the crowd's share for each person, and that of each of their entries."""

    crowd: Floats
    entries: Floats


class ActionModel:
    """Works on nodes. Interest is that chance, lowered towards -1 by dislikes."""

    def __init__(self, scope: Scope, fit: ActionFit | None) -> None:
        size = scope.layout.size
        self.has_crowd = fit is not None
        self.nearness = _Nearness(scope, 1.0 if fit else None)  # a crowd knows better what lies far off
        self.blend = fit.blend if fit else USUAL_BLENDS
        self.acting = fit.people[0] / fit.people[1] if fit else 1.0
        self.floor = 0.0 if fit else float(expit(USUAL_NEW[:2] @ [1, logit(UNKNOWN_SHARE)]))  # reads as 0
        share = np.full(size, UNKNOWN_SHARE)
        self.patterns = self.company = np.zeros((size, 0))
        traits = np.zeros((size, 2))
        if fit:
            share, traits, self.patterns, self.company = _spread_over(scope, fit)
        self.itself = np.minimum(np.sum(self.company**2, axis=1), 0.95)
        self.popularity = logit(share)
        self.standing = np.vstack([np.ones(size), self.popularity, share, traits.T])  # the same for everybody
        usual = np.arange(size), share / max(share.sum(), 1e-300)
        self.expected = np.maximum(self.nearness.fading.spread(*usual)[:size], 0)

    def interest(self, actions: Rows, nodes: Ints) -> Floats:
        """People × distinct nodes."""
        liked = actions.where(actions.value > 0)
        chance = self._chance(liked, self._terms(liked, nodes).sum(0))
        if len(liked.node) == len(actions.node):
            return chance
        return floats(chance + np.expm1(-self._aversion(actions, nodes)) * (1 + chance))

    def signals(self, liked: Rows, nodes: Ints) -> Floats:
        """Signals × people × distinct nodes."""
        result = np.zeros((len(USUAL_NEW), liked.people, len(nodes)))
        strength = np.log1p(liked.value)
        total = liked.totals(strength)[:, None]
        result[: len(self.standing)] = self.standing[:, None, nodes]
        result[CROWD.stop - 1] = _softened(total * self.expected[nodes], total)
        result[NEAR] = _softened(self.nearness.received(liked, strength, nodes), total)
        person, column, here = _cells(liked, nodes, len(self.popularity))
        own = np.tanh(2 * liked.value), strength, *np.log1p(np.maximum([liked.weight, liked.occasions], 0))
        result[OWN, person, column] = np.array(own)[:, here]
        vote = _votes(liked)
        taste = liked.sparse(vote, len(self.patterns)) @ self.patterns
        for alike, band in zip(result[ALIKE], BANDS, strict=True):
            if taste[:, band].size:
                alike[:] = rows_times(self.patterns[:, band], nodes, taste[:, band].T).T
                alike[person, column] -= vote[here] * np.sum(self.patterns[liked.node[here], band] ** 2, 1)
                np.arcsinh(alike, out=alike)
        if self.company.size:
            presence = liked.sparse(own[0], len(self.company))
            together = rows_times(self.company, nodes, (presence @ self.company).T).T
            together[person, column] -= own[0][here] * np.sum(self.company[liked.node[here]] ** 2, 1)
            together = np.maximum(together, 0) / (1 - self.itself[nodes])
            result[TOGETHER] = np.log1p(together / 0.02), np.tanh(together)
        return result

    def parts(self, actions: Rows, node: int) -> Parts:
        """Each signal's term is divided among the entries behind it, in proportion."""
        positive = actions.value > 0
        liked = actions.where(positive)
        person, here = owners(liked.start), liked.node == node
        terms = self._terms(liked, ints(node))[:, :, 0]
        behind = [self.nearness.arriving(liked, np.log1p(liked.value), node)]
        behind += [
            ~here * _votes(liked) * (self.patterns[liked.node, band] @ self.patterns[node, band])
            for band in BANDS
        ]
        behind += 2 * [~here * np.tanh(2 * liked.value) * (self.company[liked.node] @ self.company[node])]
        pulls = here * terms[OWN].sum(0)[person]
        for term, amounts in zip(terms[NEAR:], behind, strict=True):
            pulls += amounts * _ratio(term, liked.totals(amounts))[person]
        base, full = (self._chance(liked, odds.sum(0)[:, None])[:, 0] for odds in (terms[CROWD], terms))
        # `base` holds for someone who has passed the concept by. One who has not is owed a newcomer's.
        newcomer = expit(self.blend[0, 0, : len(self.standing)] @ self.standing[:, node])
        owed = np.maximum(base, np.minimum(newcomer * self.acting - self.floor, (base + full) / 2))
        base = np.where(liked.totals(floats(here)) > 0, owed, base)
        result = np.zeros(len(actions.node))
        result[positive] = pulls * _ratio(full - base, liked.totals(pulls))[person]
        disliked, sent = _dislikes(actions)
        against = self.nearness.arriving(disliked, sent, node) - (disliked.node == node) * disliked.value
        aversion = disliked.totals(against)
        drop = np.expm1(-aversion) * (1 + full)
        result[~positive] = against * _ratio(drop, aversion)[owners(disliked.start)]
        return Parts(base, result)

    def deviation(self, actions: Rows, nodes: Ints) -> Floats:
        """Of the chance, if the rate behind it has a gamma distribution that each action sharpens."""
        liked = actions.where(actions.value > 0)
        chance = self.interest(liked, nodes).clip(0, 1 - 1e-9) + self.floor
        shape = np.ones_like(chance)
        person, column, here = _cells(liked, nodes, len(self.popularity))
        shape[person, column] += np.minimum(liked.value[here], 1e6)
        rate = -np.log1p(-np.minimum(chance, 1 - 1e-9)) / shape
        first, second = (np.exp(-shape * np.log1p(times * rate)) for times in (1, 2))
        return floats(np.sqrt(np.maximum(second - first**2, 0)))

    def _terms(self, liked: Rows, nodes: Ints) -> Floats:
        """Each signal's term in the log odds. All that a familiar concept gains is one term of `OWN`."""
        terms, (new, familiar) = self.signals(liked, nodes), knot_shares(liked) @ self.blend
        person, column, _ = _cells(liked, nodes, len(self.popularity))
        own = terms[:, person, column]
        terms[OWN] = 0
        terms *= new.T[:, :, None]
        gain = np.sum(own * familiar[person].T, axis=0) - terms[:, person, column].sum(0)
        terms[OWN.start, person, column] = np.maximum(gain, LEAST_OWN * own[OWN.start + 1])
        return terms

    def _chance(self, liked: Rows, log_odds: Floats) -> Floats:
        return floats(expit(log_odds) * np.where(liked.sizes, 1, self.acting)[:, None] - self.floor)

    def _aversion(self, actions: Rows, nodes: Ints) -> Floats:
        disliked, sent = _dislikes(actions)
        result = self.nearness.received(disliked, sent, nodes)
        person, column, here = _cells(disliked, nodes, len(self.popularity))
        result[person, column] -= disliked.value[here]
        return result


def knot_shares(liked: Rows) -> Floats:
    """People × knots: where each history lies between them."""
    size = np.log1p(liked.totals(np.tanh(2 * liked.value)))
    return np.column_stack([np.interp(size, KNOTS, corner) for corner in np.eye(len(KNOTS))])


def _softened(received: Floats, total: Floats) -> Floats:
    return np.log1p(received / (0.2 + 0.01 * total))


def _votes(liked: Rows) -> Floats:
    strength = np.log1p(liked.value)
    return floats(strength / (2 + liked.totals(strength))[owners(liked.start)])


def _dislikes(actions: Rows) -> tuple[Rows, Floats]:
    disliked = actions.where(actions.value < 0)
    return disliked, np.tanh(-disliked.value) / np.sqrt(disliked.sizes[owners(disliked.start)])


def _cells(rows: Rows, nodes: Ints, size: int) -> tuple[Ints, Ints, Ints]:
    """Row, column and entry of each entry that falls in a people × nodes table."""
    column = np.full(size, -1)
    column[nodes] = np.arange(len(nodes))
    here = np.flatnonzero(column[rows.node] >= 0)
    return owners(rows.start)[here], column[rows.node[here]], here


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom != 0)


def _spread_over(scope: Scope, fit: ActionFit) -> tuple[Floats, Floats, Floats, Floats]:
    """Every node's popularity, traits, patterns and company. Where few acted, relatives help out."""
    size, nodes = scope.layout.size, nodes_of(scope, fit.concepts)
    kept = nodes >= 0
    nodes, counts = nodes[kept], fit.counts[kept]
    count = np.bincount(nodes, counts, size)
    sums = np.zeros((size, fit.patterns.shape[1] + 2))
    np.add.at(sums[:, 2:], nodes, counts[:, None] * fit.patterns[kept])
    sums[:, 0], sums[:, 1] = count, 1
    everything = np.arange(size)
    around = Kinship(scope, 3.0).times(everything, everything, sums)
    nearby = around[:, 0] / around[:, 1]
    share = (np.minimum(count, fit.people[0]) + 0.1 + 0.5 * nearby / (0.5 + nearby)) / (fit.people[0] + 2)
    patterns = np.where(count[:, None] > 0, sums[:, 2:], around[:, 2:])
    patterns /= np.where(count > 0, count, 1 + around[:, 0])[:, None]
    merging = csr_array((counts / count[nodes], (nodes, np.flatnonzero(kept))), (size, len(kept)))
    return floats(share), merging @ fit.traits, floats(patterns), merging @ fit.company
