"""The models written as plainly as their definitions, with sets, loops and all pairs."""

import math
from collections import defaultdict
from functools import cache

TOP = frozenset()
DAY = 86_400


def closure(origin, step):
    found, waiting = {origin}, [origin]
    while waiting:
        fresh = set(step(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return found


class World:
    """A node is the frozenset of concepts that are equivalent."""

    def __init__(self, size, links, equivalents, deprecated, removed, successor, surface):
        self.size, self.successor = size, successor
        self.live = {n for n in range(size) if not deprecated[n] and not removed[n]}
        links = [(a, b) for a, b in links if not removed[a] and not removed[b]]

        def live_parents(n):
            seen = closure(n, lambda m: [b for a, b in links if a == m and (m == n or m not in self.live)])
            return seen & self.live - {n}

        up = {n: live_parents(n) for n in self.live}
        for a, b in equivalents:
            if {a, b} <= self.live:
                up[a].add(b)
                up[b].add(a)
        above = {n: closure(n, up.get) for n in self.live}
        self.node = {n: frozenset(m for m in above[n] if n in above[m]) for n in self.live}
        parents = {g: {self.node[p] for n in g for p in up[n]} - {g} for g in self.node.values()}

        self.surface = {self.node[self.target(n)]: s for n, s in surface.items() if self.target(n) >= 0}
        if not self.surface:
            roots = [g for g in parents if not parents[g]]
            self.surface = {roots[0] if len(roots) == 1 else TOP: 0}
            if len(roots) != 1:
                parents |= {g: {TOP} for g in roots} | {TOP: set()}
        relevant = {g for g in parents if closure(g, parents.get) & self.surface.keys()}
        self.islands = {n for g in self.surface if parents[g] & relevant for n in g}
        self.parents = {g: set() if g in self.surface else parents[g] & relevant for g in relevant}
        self.relevant = {n for g in relevant for n in g}
        self.deepest = max(map(self.level, relevant))
        self.climb = cache(self.climb)

    def target(self, n):
        for _ in range(self.size + 1):
            if n < 0 or n in self.live:
                return n
            n = self.successor[n]
        return -1

    def level(self, g):
        return max((1 + self.level(p) for p in self.parents[g]), default=0)

    def specificity(self, g):
        return self.surface[g] if g in self.surface else 1 + max(map(self.specificity, self.parents[g]))

    def length(self, parent, c):
        if c is None:
            c = 3 if self.deepest <= 1 else min(3, 27 ** (1 / (self.deepest - 1)))
        return float(c) ** -self.specificity(parent)

    def climb(self, g, ancestor, c):
        if g == ancestor:
            return 0
        return min(
            (self.length(p, c) + self.climb(p, ancestor, c) for p in self.parents[g]), default=math.inf
        )

    def distance(self, a, b, c, direction):
        turns = {"all": self.parents, "vertical": [a, b], "up": [b], "down": [a], "none": []}[direction]
        ways = [self.climb(a, turn, c) + self.climb(b, turn, c) for turn in turns]
        return 0 if a == b else min(ways, default=math.inf)

    def branch(self, n):
        return {m for m in self.relevant if self.climb(self.node[m], self.node[n], 1) < math.inf}

    def relevant_node(self, n):
        return self.node[self.target(n)] if self.target(n) in self.relevant else None

    def declared(self, declarations, at):
        levels = {
            self.relevant_node(concept): level
            for concept, level, start, end in declarations
            if start <= at <= end
        }
        return {g: level for g, level in levels.items() if g}

    def feedback(self, rows, tags, declarations, parameters, weights, at):
        """Summed feedback by node, from one person's rows."""
        amounts, ratings = [], {}
        for row in sorted((row for row in rows if row["time"] <= at), key=lambda row: row["time"]):
            action, value = row.get("action"), row.get("value")
            if (action or value is not None or row.get("rating") is None) and action in (None, *weights):
                amounts.append((row, weights.get(action, 1) * (1 if value is None else value)))
            target = ("item", row["item"]) if "item" in row else self.target(row["concept"])
            if row.get("rating") is not None and target != -1:
                ratings[target] = row
        shares = [(row, (row["rating"] - 1) / 4) for row in ratings.values()]
        usual = (sum(x for _, x in shares) + 0.5) / (len(shares) + 1)
        for row, x in shares:
            amounts.append((row, row["rating"] / 5 if parameters.ratings == "positive" else 2 * (x - usual)))
        for g, level in self.declared(declarations, at).items():
            amounts.append(({"concept": min(g), "time": at}, 2 * level))

        sums = defaultdict(float)
        for row, f in amounts:
            if parameters.model == "decay":
                f *= 10 / (1 + (at - row["time"]) // DAY)
            places = [tag[1:] for tag in tags if tag[0] == row.get("item")]
            best = defaultdict(float)
            for concept, confidence in places if "item" in row else [(row["concept"], 1)]:
                if g := self.relevant_node(concept):
                    best[g] = max(best[g], confidence)
            for g, confidence in best.items():
                sums[g] += f * confidence
        return sums

    def anisotropic(self, feedback, p):
        sources = {g: f for g, f in feedback.items() if self.level(g) > 0 and abs(f) > 1e-9}
        sensed = {}
        for g, f in sources.items():
            strength = math.tanh(abs(f) / 2)
            if p.sensing == "adaptive":
                strength = min(strength, math.log1p(abs(f)) / math.log1p(max(map(abs, sources.values()))))
            sensed[g] = self.level(g) / self.deepest * math.copysign(strength, f)
        limit = math.inf if p.max_p is None else p.max_p - 1e-9
        for g in self.parents:
            far = {m: self.distance(m, g, p.c, p.direction) for m in sources if m != g}
            terms = [sensed[m] * math.exp(-p.k * d) for m, d in far.items() if d < limit]
            divisor = {"mean": len(sources), "reach": len(terms), "sum": 1}[p.combine] or 1
            yield g, p.sigma * sensed.get(g, 0), (1 - p.sigma) * sum(terms) / divisor

    def decay(self, feedback, p):
        for g in self.parents:
            steps = {m: self.climb(m, g, 1) for m in feedback if m != g}
            inferred = sum(feedback[m] * p.inference**n for m, n in steps.items() if n < math.inf)
            yield g, feedback.get(g, 0), inferred

    def parts(self, rows, tags, declarations, parameters, weights, at):
        """[sensed, propagated] for each concept."""
        feedback = self.feedback(rows, tags, declarations, parameters, weights, at)
        parts = {g: pair for g, *pair in getattr(self, parameters.model)(feedback, parameters) if g}
        largest = max((abs(sum(pair)) for pair in parts.values()), default=0)
        parts |= {g: [level * largest, 0] for g, level in self.declared(declarations, at).items()}
        return [parts[self.node[n]] if n in self.relevant else [0, 0] for n in range(self.size)]
