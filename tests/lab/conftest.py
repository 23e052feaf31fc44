import numpy as np
import pytest

from propagation.engine import DEFAULT_WEIGHTS, EventLog, Hierarchy, Scope
from propagation.engine.events import NO_TAGS
from studies.evaluation.data import History

BRANCHES, LEAVES = 4, 5


class Shop:
    """Simulated people whose taste follows the four branches of a small tree."""

    ids = ["top", *(f"b{b}" for b in range(BRANCHES))]
    ids += [f"b{b}x{n}" for b in range(BRANCHES) for n in range(LEAVES)]
    branch = np.array([0, *range(BRANCHES), *np.repeat(range(BRANCHES), LEAVES)])
    links = [(n, 0 if n <= BRANCHES else 1 + int(b)) for n, b in enumerate(branch) if n]
    first_leaf = 1 + BRANCHES

    def ratings(self, people=40, seed=0):
        random, size = np.random.default_rng(seed), len(self.ids)
        taste = random.normal(size=(people, BRANCHES))[:, self.branch] + random.normal(size=size) * 0.8
        stars = (3 + taste + random.normal(size=(people, size)) * 0.6).round().clip(1, 5)
        return [
            {"person": p, "concept": c, "rating": stars[p, c]} for p in range(people) for c in range(1, size)
        ]

    def purchases(self, people=30, seed=0):
        random = np.random.default_rng(seed)
        return [
            {
                "person": p,
                "concept": self.first_leaf + int(leaf) % (BRANCHES * LEAVES),
                "action": "buy",
                "time": day * 86400.0,
            }
            for day in range(12)
            for p in range(people)
            for leaf in p % BRANCHES * LEAVES + random.geometric(0.25, 2) - 1
        ]

    def history(self, rows, tags=NO_TAGS, surface=None):
        scope = Scope(Hierarchy(self.ids, np.array(self.links)), surface)
        return History(scope, EventLog.from_rows(rows), tags, DEFAULT_WEIGHTS, 1e9)

    def hierarchy_csv(self):
        rows = "".join(f"{self.ids[child]},{self.ids[parent]}\n" for child, parent in self.links)
        return f"id,parent\ntop,\n{rows}".encode()

    def csv(self, rows, person="p{}"):
        spelled = {
            "person": person.format,
            "concept": self.ids.__getitem__,
            "time": lambda t: f"2024-01-{int(t // 86400) + 1:02}",
        }
        lines = [",".join(spelled.get(name, str)(value) for name, value in row.items()) for row in rows]
        return "\n".join([",".join(rows[0]), *lines]).encode()


@pytest.fixture(scope="session")
def shop():
    return Shop()
