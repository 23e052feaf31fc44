"""What can be done with a finished run: export it, compare it, adopt its settings."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from django.http import Http404

from core.derived import load_arrays
from core.errors import InputError
from ontology_admin.models import Ontology
from propagation.contexts.saving import create_context, update_context
from propagation.models import Context
from propagation.profiles.roster import roster_of
from studies.evaluation.design import Design
from studies.evaluation.statistics import direction_of, interval_of, resampled_means
from studies.evaluation.summary import Result, person_table
from studies.evaluation.wording import describe_measure
from studies.models import Run

ADOPTABLE = ("tuned", "chosen", "calibrated")
MOST_COMPARED = 8


def result_of(run: Run) -> Result:
    if run.result is None:
        raise InputError(f"{run} has no result: it is {run.state}.")
    return run.result


def people_of(run: Run) -> tuple[list[str], Iterator[list[Any]]]:
    """Each person's results, without anybody who has been erased since."""
    result, arrays, roster = result_of(run), _scores(run), roster_of(run.ontology)
    names = [roster.ids[number] if number >= 0 else None for number in roster.numbers(arrays["people"])]
    return person_table(result, arrays, names)


def parameters_of(run: Run, contender: str | None = None) -> dict[str, Any]:
    """By default, those of the run's first contender."""
    contender = contender or ("tuned" if run.is_sweep else "chosen")
    if contender not in ADOPTABLE or (contender == "tuned" and not run.is_sweep):
        raise InputError(f"{run} has no settings called “{contender}” to adopt.")
    if contender == "tuned":
        return dict(result_of(run)["search"]["best"])
    return {**run.parameters, **({"model": "calibrated"} if contender == "calibrated" else {})}


def adopt(run: Run, contender: str | None = None, name: str = "") -> Context:
    """Sets the parameters of the run's context or, given a name, saves all its settings as a new context."""
    changes = {"parameters": parameters_of(run, contender)}
    if name.strip():
        return create_context(
            run.ontology, {**changes, "name": name, "surface": run.surface, "weights": run.weights}
        )
    if run.context_id is None:
        raise InputError(f"The context “{run.context_name}” has been deleted. Give a name for a new one.")
    return update_context(run.ontology, run.context_id, changes)


def runs_to_compare(ontology: Ontology, numbers: Sequence[str]) -> list[Run]:
    wanted = list(dict.fromkeys(numbers))
    if not 2 <= len(wanted) <= MOST_COMPARED or not all(n.isdecimal() and len(n) < 18 for n in wanted):
        raise InputError(f"Choose from 2 to {MOST_COMPARED} runs to compare.")
    found = ontology.runs.in_bulk(map(int, wanted))
    if len(found) < len(wanted):
        raise Http404("There is no such run.")
    return [found[int(number)] for number in wanted]


def paired_difference(run: Run, other: Run) -> dict[str, Any] | None:
    """`run`'s first contender minus `other`'s, over the people in both. None if their measures differ."""
    if _yardstick(run) != _yardstick(other):
        return None
    columns = [_headline_by_person(each) for each in (run, other)]
    shared, *places = np.intersect1d(columns[0][0], columns[1][0], return_indices=True)
    if not len(shared):
        return None
    totals, counts = (np.array([columns[n][part][places[n]] for n in (0, 1)]) for part in (1, 2))
    means = resampled_means(totals, counts, run.design["seed"])
    difference = interval_of(means[0] - means[1]) or {}
    return {**difference, "people": len(shared), "direction": direction_of(difference, len(shared))}


def _yardstick(run: Run) -> tuple[str, str]:
    design = Design(**result_of(run)["design"])
    return f"{design.protocol} {design.on_items}", describe_measure(design.headline, design).title


def _headline_by_person(run: Run) -> tuple[Any, Any, Any]:
    result, arrays = result_of(run), _scores(run)
    measure = result["measures"].index(result["headline"])
    scored = arrays["counts"][measure] > 0
    return arrays["people"][scored], arrays["totals"][0, measure, scored], arrays["counts"][measure, scored]


def _scores(run: Run) -> Any:
    try:
        return load_arrays(run.scores)
    except FileNotFoundError:
        raise InputError(f"The per-person results of {run} are no longer stored. Repeat the run.") from None
