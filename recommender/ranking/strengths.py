"""The arithmetic of `ranked`, on strengths: its scores to the twelfth power, which need no roots."""

import numpy as np

from propagation.engine.arrays import Floats, Ints, Mask, floats, ints, kernel

POWER = 12  # the sixth root damps fit and merit against uptake, and fit is itself a geometric mean
INTEREST_FLOOR = 1e-3  # of the largest; keeps unknown topics on the list, after the others
REPEAT_DISCOUNT = 0.85**2
LARGEST_SHARE = 0.5  # of a list, for one topic
TOP_TOPIC_EVERY = 4  # at least one place in so many goes to a top topic
STRETCH = 256  # entries that one comparison can pass over


def as_scores(strengths: Floats) -> Floats:
    return floats(np.sign(strengths) * np.abs(strengths) ** (1 / POWER))


@kernel
def entry_strengths(
    interest: Floats, uptake: Floats, concept: Ints, item: Ints, share: Floats, worth: Floats
) -> Floats:
    """Each entry's `worth`, times its item's uptake, the interest in its topic, and that in all the item's.

    It is negative under a topic that the person dislikes.
    """
    largest, blended = 0.0, np.zeros(len(uptake))
    for entry in range(len(item)):
        own = interest[concept[entry]]
        largest = max(largest, abs(own))
        blended[item[entry]] += share[entry] * own
    scale = 1 / largest if largest > 1e-300 else 0.0
    for place in range(len(uptake)):
        blended[place] = uptake[place] ** POWER * (INTEREST_FLOOR + max(scale * blended[place], 0.0))
    strengths = np.empty(len(item))
    for entry in range(len(item)):
        own = scale * interest[concept[entry]]
        fit = own - INTEREST_FLOOR if own < -INTEREST_FLOOR else abs(own) + INTEREST_FLOOR
        strengths[entry] = fit * worth[entry] * blended[item[entry]]
    return strengths


@kernel
def take_best(strengths: Floats, concept: Ints, item: Ints, is_top: Mask, items: int, count: int) -> Ints:
    """Takes the best entry again and again, so a shorter list is the start of a longer one.

    It looks first among the top topics if they are owed a place, then among those that have not had their
    share, then anywhere.
    """
    peaks, top_peaks = np.zeros((2, len(strengths) // STRETCH + 1))
    for stretch in range(len(peaks)):
        peak = top_peak = 0.0
        for entry in range(stretch * STRETCH, min((stretch + 1) * STRETCH, len(strengths))):
            peak = max(peak, strengths[entry])
            if is_top[concept[entry]]:
                top_peak = max(top_peak, strengths[entry])
        peaks[stretch], top_peaks[stretch] = peak, top_peak
    taken, is_spent = np.zeros(len(is_top), np.int32), np.zeros(items, np.bool_)
    chosen, on_top = np.empty(count, np.int64), 0
    for place in range(1, count + 1):
        best, highest = -1, 0.0
        for attempt in range(0 if on_top < place // TOP_TOPIC_EVERY else 1, 3):
            room = count if attempt == 2 else max(2, LARGEST_SHARE * place)
            for stretch in range(len(peaks)):
                if (peaks if attempt else top_peaks)[stretch] <= highest:
                    continue
                for entry in range(stretch * STRETCH, min((stretch + 1) * STRETCH, len(strengths))):
                    topic = concept[entry]
                    if strengths[entry] > highest and (attempt or is_top[topic]):
                        offer = strengths[entry] * REPEAT_DISCOUNT ** taken[topic]
                        if offer > highest and taken[topic] + 1 <= room and not is_spent[item[entry]]:
                            best, highest = entry, offer
            if best >= 0:
                break
        if best < 0:
            return chosen[: place - 1]
        chosen[place - 1], is_spent[item[best]] = best, True
        taken[concept[best]] += 1
        on_top += is_top[concept[best]]
    return chosen


def warm_up() -> None:
    """Compiles the kernels, or loads them from Numba's cache."""
    one, first = floats([1]), ints([0])
    take_best(entry_strengths(one, one, first, first, one, one), first, first, np.ones(1, bool), 1, 1)
