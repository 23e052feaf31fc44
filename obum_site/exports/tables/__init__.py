"""Every table that can be exported. The same data gives the same rows in the same order on any database."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from core.errors import InputError
from obum_site.exports.tables import computed, feedback, records, studies
from obum_site.exports.tables.source import Options, Progress, Source, Table
from ontology_admin.models import Ontology
from propagation.models import Person

__all__ = ["KINDS", "Kind", "Options", "Table", "kind_named", "table_of"]


class Kind(NamedTuple):
    title: str
    make: Callable[[Source], Table]
    options: tuple[str, ...] = ()  # the fields of Options that apply

    @property
    def is_personal(self) -> bool:
        """Whether each row begins with a person."""
        return "pseudonyms" in self.options


_NAMED = ("attributes", "pseudonyms")
_PROFILE = ("cohort", "context", "at", "top")

KINDS = {
    "events": Kind("Events", feedback.events, ("cohort", "guesses", *_NAMED)),
    "drawn": Kind("Drawn interests", feedback.drawn, ("cohort", *_NAMED)),
    "people": Kind("People", records.people, ("cohort", "pseudonyms")),
    "items": Kind("Items", records.items),
    "profiles": Kind("Profiles", computed.profiles, (*_PROFILE, *_NAMED)),
    "mean_profile": Kind("Mean profile", computed.mean_profile, _PROFILE),
    "distances": Kind("Distances", computed.distances, ("context", "branch")),
    "recommendations": Kind("Recommendations", computed.recommendations, ("cohort", *_NAMED)),
    "answers": Kind("Questionnaire answers", studies.answers, ("questionnaire", "pseudonyms")),
    "consent": Kind("Questionnaire consent", studies.consent, ("questionnaire", "pseudonyms")),
    "run_figures": Kind("Run figures", studies.run_figures, ("run",)),
    "run_people": Kind("Run results by person", studies.run_people, ("run", *_NAMED)),
    "run_grid": Kind("Sweep grid", studies.run_grid, ("run",)),
    "trial_figures": Kind("Trial figures", studies.trial_figures, ("trial",)),
    "trial_people": Kind("Trial assignments", studies.trial_people, ("trial", *_NAMED)),
    "trial_encounters": Kind("Trial showings and clicks", studies.trial_encounters, ("trial", *_NAMED)),
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no export of “{name}”. There are: {', '.join(KINDS)}.")
    return KINDS[name]


def table_of(
    ontology: Ontology,
    kind: str,
    *,
    person: Person | None = None,
    progress: Progress = lambda done: None,
    **options: Any,
) -> Table:
    """One of KINDS, of the data as it is now. `person` keeps only their rows. Bad options raise at once."""
    chosen = kind_named(kind)
    if stray := [name for name in options if name not in chosen.options]:
        takes = ", ".join(chosen.options) or "no options"
        raise InputError(f"“{stray[0]}” does not apply to an export of {kind}, which takes {takes}.")
    if person and not chosen.is_personal:
        raise InputError(f"An export of {kind} has no rows of one person.")
    source = Source(ontology, Options(**options), person, progress)
    if "cohort" in chosen.options:
        _ = source.people  # an unknown cohort raises here
    table = chosen.make(source)
    if source.options.attributes:
        table = records.with_attributes(source, table)
    about = {
        "ontology": source.ontology.slug,
        "export": kind,
        "revision": source.snapshot.revision,
        "feedback_version": source.ontology.feedback.version,
        "options": {name: value for name, value in asdict(source.options).items() if name in chosen.options},
    }
    return replace(table, about=about | table.about)
