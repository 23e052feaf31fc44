"""Questionnaires, runs of the Lab, and trials."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from django.db.models import Max, Model, QuerySet

from core.errors import InputError
from obum_site.exports.tables.source import Row, Source, Table, written
from propagation.imports.sql import among
from recommender.models.recommending import Click, Showing
from studies.evaluation.sweeps import AXES
from studies.lab.results import people_of, result_of
from studies.models import Questionnaire, Run, Trial
from studies.questionnaires import results as answered
from studies.trials import results as measured

PAGE_PEOPLE = 100
_ENCOUNTER = ("item__ident", "channel", "method", "position", "on_top_topic")
_GROUP = ("name", "context", "surface", "parameters", "weights", "method", "flat", "may_draw")


def answers(source: Source) -> Table:
    questionnaire, about = _questionnaire(source)

    def rows() -> Iterator[Row]:
        for block in source.blocks(_respondents(source, questionnaire), PAGE_PEOPLE):
            own = answered.answer_rows(questionnaire, [pk for pk, _ in block])
            for person, *rest in source.ordered(own, lambda row: row[0]):
                yield source.name_of(person), *rest

    return Table(answered.ANSWER_COLUMNS, rows(), about)


def consent(source: Source) -> Table:
    questionnaire, about = _questionnaire(source)

    def rows() -> Iterator[Row]:
        for block in source.blocks(_respondents(source, questionnaire), PAGE_PEOPLE):
            own = {row[0]: row[1:] for row in answered.consent_rows(questionnaire, [pk for pk, _ in block])}
            yield from ((source.name_of(person), *own[person]) for _, person in block if person in own)

    return Table(answered.CONSENT_COLUMNS, rows(), about)


def run_figures(source: Source) -> Table:
    run, about = _run(source)
    result = result_of(run)
    rows = [
        [contender["key"], contender["title"], measure, *map((figure or {}).get, ("mean", "low", "high"))]
        for contender in result["contenders"]
        for measure in result["measures"]
        for figure in [contender["measures"][measure]]
    ]
    return Table(["contender", "title", "measure", "mean", "low", "high"], rows, about)


def run_people(source: Source) -> Table:
    run, about = _run(source)
    header, rows = people_of(run)
    return Table(header, source.wanted(rows), about)


def run_grid(source: Source) -> Table:
    """Each setting that a sweep tried, with its headline measure."""
    run, about = _run(source)
    if not run.is_sweep:
        raise InputError(f"{run} tried only one setting. Choose a sweep.")
    result = result_of(run)
    settings = product(*(result["search"]["grid"][axis] for axis in AXES))
    values = np.array(result["search"]["values"], object).ravel()
    rows = ([*setting, value] for setting, value in zip(settings, values, strict=True))
    return Table([*AXES, result["headline"]], rows, about)


def trial_figures(source: Source) -> Table:
    trial, about = _trial(source)

    def rows() -> Iterator[Row]:
        yield from measured.figure_rows(measured.measure(trial, lambda done, _: source.progress(done)))

    return Table(measured.FIGURE_COLUMNS, rows(), about)


def trial_people(source: Source) -> Table:
    trial, about = _trial(source)
    return Table(measured.ASSIGNMENT_COLUMNS, source.wanted(measured.assignment_rows(trial)), about)


def trial_encounters(source: Source) -> Table:
    """Every item that the trial's people were shown or clicked."""
    trial, about = _trial(source)
    groups = {group.treatment_name: group.name for group in trial.groups.all()}
    people = list(zip(source.roster.pks[source.people].tolist(), source.names, strict=True))
    encounters = {"shown": _so_far(Showing.objects.all()), "clicked": _so_far(Click.objects.all())}

    def rows() -> Iterator[Row]:
        for block in source.blocks(people, PAGE_PEOPLE):
            own: dict[int, list[Any]] = {pk: [] for pk, _ in block}
            for order, (what, stored) in enumerate(encounters.items()):
                theirs = stored.filter(person__in=among(own), treatment__in=groups)
                columns = theirs.values_list("person", "time", "pk", "treatment", *_ENCOUNTER)
                for person, time, pk, treatment, *rest in columns:
                    own[person].append((time, order, pk, groups[treatment], what, written(time), *rest))
            yield from ([name, *row[3:]] for pk, name in block for row in sorted(own[pk]))

    return Table(["person", "group", "encounter", "time", "item", *_ENCOUNTER[1:]], rows(), about)


def _so_far(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.filter(pk__lte=rows.aggregate(newest=Max("pk"))["newest"] or 0)


def _chosen[M: Model](rows: QuerySet[M], pk: int | None, what: str) -> M:
    if found := rows.filter(pk=pk).first():
        return found
    known = ", ".join(map(str, rows.order_by("-pk").values_list("pk", flat=True)[:20])) or "none yet"
    problem = f"Name the {what} by its number" if pk is None else f"There is no {what} {pk}"
    raise InputError(f"{problem}. There are: {known}.")


def _questionnaire(source: Source) -> tuple[Questionnaire, dict[str, Any]]:
    chosen = _chosen(source.ontology.questionnaires.all(), source.options.questionnaire, "questionnaire")
    return chosen, {name: getattr(chosen, name) for name in ("title", *Questionnaire.MEANING, "order", "ask")}


def _respondents(source: Source, questionnaire: Questionnaire) -> list[tuple[int, str]]:
    """Also those who never finished, and so are not among the ontology's people."""
    respondents = questionnaire.respondents.order_by("pk")
    if source.person:
        respondents = respondents.filter(pseudonym=source.person.ident)
    return source.ordered(respondents.values_list("pk", "pseudonym"), lambda each: each[1])


def _run(source: Source) -> tuple[Run, dict[str, Any]]:
    run = _chosen(source.ontology.runs.all(), source.options.run, "run")
    settings = {name: getattr(run, name) for name in ("surface", "parameters", "weights", "design", "data")}
    return run, {"title": str(run), "context": run.context_name, **settings}


def _trial(source: Source) -> tuple[Trial, dict[str, Any]]:
    trial = _chosen(source.ontology.trials.all(), source.options.trial, "trial")
    return trial, {
        "title": trial.name,
        "seed": trial.seed,
        "started": written(trial.started),
        "started_at_revision": trial.revision,
        "ended": trial.ended and written(trial.ended),
        "groups": list(trial.groups.values(*_GROUP)),
    }
