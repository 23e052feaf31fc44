"""Random ontologies, populations and parameters, for the engine and its brute-force twin."""

import random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from propagation.engine import (
    CHOICES,
    Declarations,
    EventLog,
    Hierarchy,
    Parameters,
    Scope,
    Tags,
    gather,
    make_model,
)
from tests.engine.brute import DAY, World

WEIGHTS = {"view": 0.1, "like": 1.0, "dislike": -1.0}
AT = 3 * DAY
PEOPLE = 3

parameters = st.builds(
    Parameters,
    model=st.sampled_from(["anisotropic"] * 4 + ["decay"]),
    k=st.sampled_from([1, 0, 0.3, 7, 1000]),
    c=st.sampled_from([None, 1, 1.3, 3, 100]),
    max_p=st.sampled_from([None, None, None, 0, 0.05, 2 / 3, 1, 2, 3.5, 6]),
    sigma=st.sampled_from([0.5, 0, 0.2, 1]),
    inference=st.sampled_from([0.5, 0, 0.9, 1]),
    direction=st.sampled_from(("all", "all", *CHOICES["direction"])),
    **{name: st.sampled_from(CHOICES[name]) for name in ("combine", "sensing", "ratings")},
)


def for_all(examples, **strategies):
    """Run a test on `examples` seeds, the same ones every time."""
    quick = settings(max_examples=examples, deadline=None, derandomize=True, database=None)
    return lambda test: quick(given(seed=st.integers(0, 2**32), **strategies)(test))


class Case:
    def __init__(self, seed, *, size=None, tree=False, events=8, declaring=0.3):
        self.random = chance = random.Random(seed)
        self.size = size = size or chance.randint(1, 16)
        trouble = 0 if tree else chance.choice([0, 0, 0.1, 0.25])
        several = 0 if tree else chance.choice([0.1, 0.3, 0.7])
        name = chance.sample(range(size), size)  # so that positions are in no useful order
        links = [
            (name[child], name[chance.randrange(child)])
            for child in range(1, size)
            for likely in (1 - trouble, several, several / 2)
            if chance.random() < likely
        ]
        self.links = links + self._pairs(trouble / 2)
        structure = {
            "equivalents": self._pairs(trouble / 2),
            "deprecated": [chance.random() < trouble for _ in range(size)],
            "removed": [chance.random() < trouble / 2 for _ in range(size)],
            "successor": [chance.randrange(-1, size) for _ in range(size)],
        }
        self.hierarchy = Hierarchy(
            [f"c{n}" for n in chance.sample(range(size), size)], self.links, **structure
        )
        groups = self.hierarchy.group[self.hierarchy.target]
        named = [] if tree else chance.choice([[], [], name[:1] + name[3:4], name[1:4]])
        surface = {n: int(groups[n]) % 5 - 2 for n in named}  # equivalents agree
        self.scope = Scope(self.hierarchy, surface)
        self.world = World(size, self.links, **structure, surface=surface)

        self.tags = [(chance.randrange(3), self._concept(), chance.choice([1, 0.5, 0.2])) for _ in range(7)]
        self.rows = [self._row() for _ in range(chance.randint(events, PEOPLE * events))]
        self.declarations = [
            (chance.randrange(2), self._concept(), chance.choice([-1, 0, 0.4, 1]), start, start + 2 * DAY)
            for start in (0, DAY, 2 * DAY, 2 * DAY, AT, 4 * DAY)
            if chance.random() < declaring
        ]

    def _concept(self):
        return self.random.randrange(self.size)

    def _pairs(self, share):
        return [(self._concept(), self._concept()) for _ in range(self.size) if self.random.random() < share]

    def _row(self):
        chance = self.random
        return {
            "person": chance.randrange(PEOPLE),
            **({"item": chance.randrange(4)} if chance.random() < 0.25 else {"concept": self._concept()}),
            "action": chance.choice([None, None, None, "view", "like", "dislike", "unheard of"]),
            "value": chance.choice([None, None, None, 0.5, 3, 40, -2]),
            "rating": chance.choice([None, None, 1, 2, 5]),
            "time": chance.choice([0, DAY, DAY + 1, 2.5 * DAY, AT, AT + 1]),
        }

    def run(self, parameters, rows=None):
        evidence = gather(
            EventLog.from_rows(self.rows if rows is None else rows, PEOPLE),
            self.scope,
            parameters,
            weights=WEIGHTS,
            at=AT,
            tags=Tags(*zip(*self.tags, strict=True)),
            declarations=Declarations(*np.reshape(self.declarations, (-1, 5)).T),
        )
        return make_model(self.scope, parameters), evidence

    def interests(self, parameters, rows=None):
        model, evidence = self.run(parameters, rows)
        return np.array([model.profile(evidence, person).interest for person in range(PEOPLE)])

    def expected(self, parameters):
        """People × concepts × (sensed, propagated), by brute force."""
        people = []
        for person in range(PEOPLE):
            rows = [row for row in self.rows if row["person"] == person]
            declared = [row[1:] for row in self.declarations if row[0] == person]
            people.append(self.world.parts(rows, self.tags, declared, parameters, WEIGHTS, AT))
        return np.array(people, float)
