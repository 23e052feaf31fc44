"""The Exports page."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.access import Ability
from obum_site.exports.describing import choices
from obum_site.exports.formats import FORMATS, RDF_TITLES
from obum_site.exports.keeping import exports_of
from obum_site.exports.tables import KINDS
from obum_site.models import KEEP_EXPORTS
from ontology_admin.access import ontology_page
from ontology_admin.models import Ontology
from propagation.profiles.roster import cohorts_of

LISTED = 100


class Subject(NamedTuple):
    """A card of the form, with the kinds of export behind it."""

    title: str
    icon: str
    kinds: dict[str, tuple[str, str]]  # each kind's short title, and what a row of it is

    @property
    def tables(self) -> list[tuple[str, str, str]]:
        """A template would take `kinds.items` for the kind called items."""
        return [(kind, *words) for kind, words in self.kinds.items()]


SUBJECTS = [
    Subject("Events", "clock", {
        "events": ("Actions and ratings", "A row for each event. The file can be imported again."),
        "drawn": ("Drawn interests", "A row for each bar that a person drew, with its level and period."),
    }),
    Subject("People", "people", {
        "people": ("People", "A row for each person, with their attributes. The file can be imported again."),
    }),
    Subject("Items", "book", {
        "items": ("Items", "A row for each item and concept. The file can be imported again."),
    }),
    Subject("Profiles", "person", {
        "profiles": ("Each person", "A row for each person and concept, strongest interest first."),
        "mean_profile": ("Their mean", "A row for each concept, with the mean interest of these people."),
    }),
    Subject("Distances", "tree", {
        "distances": ("Distances", "A row and a column for each concept of a branch."),
    }),
    Subject("Recommendations", "star", {
        "recommendations": ("Recommendations", "Each person's ten items from the latest daily run."),
    }),
    Subject("Questionnaire", "edit", {
        "answers": ("Answers", "A row for each answer, with the label as it was shown."),
        "consent": ("Consent", "A row for each respondent, with the text that they agreed to."),
    }),
    Subject("Lab run", "flask", {
        "run_figures": ("Figures", "A row for each contender and measure, with its 95% interval."),
        "run_people": ("By person", "A row for each person and contender, with every measure."),
        "run_grid": ("Sweep grid", "A row for each setting that a sweep tried."),
    }),
    Subject("Trial", "chart", {
        "trial_figures": ("Figures", "A row for each measure, group and week, with its 95% interval."),
        "trial_people": ("Assignments", "Who is in which group, and since when."),
        "trial_encounters": ("Showings and clicks", "A row for each item that was shown or clicked."),
    }),
]  # fmt: skip


@ontology_page(Ability.MANAGE)
def exports(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    runs = ontology.runs.filter(result__isnull=False).only("ontology", "kind", "context_name", "created")
    form = {
        "subjects": SUBJECTS,
        "applying": {name: kind.options for name, kind in KINDS.items()},
        "table_formats": {name: each.title for name, each in FORMATS.items() if name not in RDF_TITLES},
        "rdf_formats": RDF_TITLES,
        "cohorts": cohorts_of(ontology),
        "questionnaires": ontology.questionnaires.all(),
        "runs": runs,
        "trials": ontology.trials.only("ontology", "name").order_by("-pk"),
    }
    return render(request, "exports/exports.html", form | _listed(ontology))


@ontology_page(Ability.MANAGE)
def export_list(request: HttpRequest, ontology: Ontology) -> HttpResponse:
    return render(request, "exports/list.html", _listed(ontology))


def _listed(ontology: Ontology) -> dict[str, Any]:
    rows = [
        (export, KINDS[export.kind].title, FORMATS[export.format].title, choices(export))
        for export in exports_of(ontology)[:LISTED]
    ]
    return {"rows": rows, "days": KEEP_EXPORTS.days, "slug": ontology.slug}
