"""Kernels that turn links, with their cycles and dead concepts, into an ordered acyclic graph."""

import numpy as np

from .arrays import Ints, Mask, kernel


@kernel
def follow_successors(live: Mask, successor: Ints) -> Ints:
    """The live end of each concept's chain of replacements; -1 if it ends nowhere or loops."""
    unknown = -2
    target = np.full(len(live), unknown)
    chain = np.empty(len(live), np.int64)
    for concept in range(len(live)):
        length = 0
        current = concept
        while current >= 0 and target[current] == unknown:
            if live[current]:
                target[current] = current
                break
            target[current] = -1  # a loop that comes back here ends nowhere
            chain[length] = current
            length += 1
            current = successor[current]
        for step in range(length):
            target[chain[step]] = target[current] if current >= 0 else -1
    return target


@kernel
def live_ancestors(start: Ints, parent: Ints, live: Mask, dead: Ints) -> tuple[Ints, Ints]:
    """The nearest live ancestors of each of the distinct `dead` concepts, as compressed rows."""
    found = [np.int64(0) for _ in range(0)]
    found_start = np.zeros(len(dead) + 1, np.int64)
    seen_from = np.full(len(live), -1)
    stack = np.empty(len(live), np.int64)
    for row, origin in enumerate(dead):
        stack[0] = origin
        seen_from[origin] = origin
        height = 1
        while height:
            height -= 1
            concept = stack[height]
            for above in parent[start[concept] : start[concept + 1]]:
                if seen_from[above] == origin:
                    continue
                seen_from[above] = origin
                if live[above]:
                    found.append(above)
                else:
                    stack[height] = above
                    height += 1
        found_start[row + 1] = len(found)
    return found_start, np.array(found)


@kernel
def components(start: Ints, parent: Ints) -> Ints:
    """Tarjan's strongly connected components, numbered from 1 so that parents come before children."""
    size = len(start) - 1
    component = np.zeros(size, np.int64)
    visit = np.zeros(size, np.int64)
    lowest = np.zeros(size, np.int64)
    next_link = start.copy()
    path = np.empty(size, np.int64)
    waiting = np.empty(size, np.int64)
    visits = count = waiting_count = 0
    for origin in range(size):
        if visit[origin]:
            continue
        path[0] = origin
        depth = 0
        while depth >= 0:
            concept = path[depth]
            if not visit[concept]:
                visits += 1
                visit[concept] = lowest[concept] = visits
                waiting[waiting_count] = concept
                waiting_count += 1
            if next_link[concept] < start[concept + 1]:
                above = parent[next_link[concept]]
                if not visit[above]:  # the link is looked at again on the way back
                    depth += 1
                    path[depth] = above
                    continue
                if not component[above]:
                    lowest[concept] = min(lowest[concept], lowest[above])
                next_link[concept] += 1
                continue
            depth -= 1
            if lowest[concept] == visit[concept]:
                count += 1
                while not component[concept]:
                    waiting_count -= 1
                    component[waiting[waiting_count]] = count
    return component


@kernel
def descend_levels(children: Ints, parents: Ints, level: Ints, specificity: Ints) -> None:
    """Extend `level` and `specificity` from the surface downward. Links are sorted by child."""
    for link in range(len(children)):
        child, parent = children[link], parents[link]
        if level[parent] < 0:
            continue
        if level[child] < 0 or specificity[child] <= specificity[parent]:
            specificity[child] = specificity[parent] + 1
        level[child] = max(level[child], level[parent] + 1)


@kernel
def mark_core(children: Ints, parents: Ints, core: Mask) -> None:
    """Add to `core` the nodes with several parents, and all their ancestors. Links are sorted by child."""
    for link in range(len(children) - 1, -1, -1):
        child = children[link]
        if link and children[link - 1] == child:
            core[child] = True
        if core[child]:
            core[parents[link]] = True


@kernel
def breadth_first(roots: Ints, start: Ints, child: Ints) -> tuple[Ints, Ints]:
    """The nodes of a forest in breadth-first order, and where in that order each one's children begin."""
    order = np.empty(len(roots) + len(child), np.int64)
    first_child = np.empty(len(order) + 1, np.int64)
    count = 0
    for root in roots:
        order[count] = root
        count += 1
    for position in range(len(order)):
        first_child[position] = count
        for link in range(start[order[position]], start[order[position] + 1]):
            order[count] = child[link]
            count += 1
    first_child[len(order)] = count
    return order, first_child
