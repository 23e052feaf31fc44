"""The Lab's pages."""

import re
from typing import Any, cast

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from rest_framework.exceptions import ValidationError

from core.access import Ability, require
from core.api import validated
from core.errors import InputError
from core.jobs.views import visible_jobs
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.models import Ontology
from propagation.engine import CHOICES, DEFAULT_WEIGHTS, RANGES, Parameters
from propagation.models import Context
from propagation.profiles.queries import PARAMETER_HELP, parameter_choices, saved_setup
from studies.evaluation import wording
from studies.evaluation.design import FLAT_HELP, ITEMS_HELP, OPTIONS, PROTOCOLS, Described, Design
from studies.evaluation.sweeps import AXES, make_grid
from studies.lab import presenting
from studies.lab.api import RUNS_LISTED, AdoptSerializer, StartRunSerializer
from studies.lab.jobs import delete_run, repeat, start_evaluation
from studies.lab.results import ADOPTABLE, adopt, parameters_of, runs_to_compare
from studies.lab.sampling import sample_for
from studies.lab.stored import DataVersion
from studies.models import Run


@ontology_page(Ability.SEE_PEOPLE)
def lab(request: OntologyRequest, ontology: Ontology, kind: str = Run.Kind.EVALUATION) -> HttpResponse:
    """The form that starts a run, and the runs so far. The query fills the form in."""
    given, problem = request.POST if request.method == "POST" else request.GET, ""
    if request.method == "POST":
        try:
            return redirect(start_evaluation(ontology, request.user, **_asked(given, kind)))
        except InputError as error:
            problem = str(error)
    page = {"tuning": kind == Run.Kind.SWEEP, "given": given, "problem": problem}
    runs = ontology.runs.select_related("job", "user")[:RUNS_LISTED]
    page |= {
        "rows": [presenting.listed(run) for run in runs],
        "has_feedback": ontology.feedback.newest_event is not None,
        "query": _query_of(given),
    }
    return render(request, "lab/lab.html", page, status=400 if problem else 200)


@ontology_page(Ability.SEE_PEOPLE)
def form_fields(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    """Loaded after the page, because finding the protocols that fit means reading feedback."""
    given, setup = request.GET, saved_setup(ontology, request.GET)
    sample, saved, choices = sample_for(setup), setup.parameters.as_dict(), parameter_choices()
    usable = [name for name in sample.obstacles if not sample.rules_out(name)]
    grid, usual = make_grid(setup.scope, setup.parameters), Design("leaf")

    def field(name: str, title: str, about: str, otherwise: Any) -> dict[str, Any]:
        return {
            "name": name,
            "title": title,
            "about": about,
            "value": given.get(name, ""),
            "otherwise": otherwise,
        }

    def parameter(name: str) -> dict[str, Any]:
        title, value = wording.PARAMETER_NAMES.get(name, name), wording.setting(name, saved[name])
        return field(name, title, PARAMETER_HELP[name], value) | {"choices": choices.get(name)}

    def axis(name: str) -> dict[str, Any]:
        values = " ".join(wording.setting(name, value) for value in grid[name])
        return field(f"axis_{name}", wording.PARAMETER_NAMES.get(name, name), PARAMETER_HELP[name], values)

    page = {
        "given": given,
        "tuning": given.get("kind") == Run.Kind.SWEEP,
        "contexts": ontology.contexts.values_list("name", flat=True),
        "saved": wording.settings_line(saved),
        "protocols": [
            (name, _with_doubt(PROTOCOLS[name], why), "") if name in usable else (name, PROTOCOLS[name], why)
            for name, why in sample.obstacles.items()
        ],
        "protocol": given["protocol"] if given.get("protocol") in usable else next(iter(usable), None),
        "parameters": [parameter(name) for name in PARAMETER_HELP],
        "weights": given.getlist("weight"),
        "has_changes": any(given.get(name) for name in (*PARAMETER_HELP, "weight")),
        "axes": [axis(name) for name in AXES],
        "options": [
            field(name, each.title, each.about, getattr(usual, name)) for name, each in OPTIONS.items()
        ],
        "has_options": any(given.get(name) for name in (*OPTIONS, "drop_flat")),
        "flat_help": FLAT_HELP,
        "items_help": ITEMS_HELP if "temporal" in usable and ontology.items.exists() else "",
    }
    return render(request, "lab/fields.html", page)


@ontology_page(Ability.SEE_PEOPLE)
def run_page(request: OntologyRequest, ontology: Ontology, run_id: int) -> HttpResponse:
    run = get_object_or_404(ontology.runs, pk=run_id)
    page: dict[str, Any] = {
        "run": run,
        "tuning": run.is_sweep,
        "protocol": PROTOCOLS.get(run.design["protocol"]),
    }
    if run.result is None:
        page["follows_job"] = visible_jobs(request.user).filter(pk=run.job_id or 0).exists()
        return render(request, "lab/run.html", page)
    version, current = DataVersion(**run.data), run.context and run.context.parameters
    adoptable = ADOPTABLE if run.is_sweep else ADOPTABLE[1:]
    page |= presenting.present(run, request.GET.dict()) | {
        "is_current": version.is_current(ontology),
        "lost_by": version.lost_by(ontology),
        "other_setup": run.context and not _same_setup(run.context, run),
        "same_numbers": run.repeats and run.repeats.result == run.result,
        "adopted": {key: _same_settings(current, parameters_of(run, key)) for key in adoptable},
    }
    return render(request, "lab/run.html", page)


@require_POST
@ontology_page(Ability.SEE_PEOPLE)
def act(request: OntologyRequest, ontology: Ontology, run_id: int, action: str) -> HttpResponse:
    run = get_object_or_404(ontology.runs, pk=run_id)
    if action == "delete":
        messages.success(request, f"Deleted {str(run).lower()}.")
        delete_run(run)
        return redirect("lab:tune" if run.is_sweep else "lab:lab", ontology.slug)
    try:
        if action == "repeat":
            return redirect(repeat(run, request.user, exactly="exactly" in request.POST))
        require(request.abilities, Ability.TUNE)
        context = adopt(run, **_checked(AdoptSerializer, _filled(request.POST)))
        messages.success(
            request, f"The context “{context.name}” now has: {wording.settings_line(context.parameters)}."
        )
    except InputError as error:
        messages.error(request, str(error))
    return redirect(run)


@ontology_page(Ability.SEE_PEOPLE)
def compare(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    runs = sorted(runs_to_compare(ontology, request.GET.getlist("run")), key=lambda run: run.pk)
    return render(request, "lab/compare.html", presenting.comparison(runs))


def _with_doubt(protocol: Described, doubt: str) -> Described:
    about = f"{protocol.about} A sample of the people was not enough for it, but all may be. {doubt}"
    return protocol._replace(about=about) if doubt else protocol


def _same_setup(context: Context, run: Run) -> bool:
    return (context.surface, DEFAULT_WEIGHTS | context.weights) == (run.surface, run.weights)


def _same_settings(saved: Any, parameters: dict[str, Any]) -> bool:
    return saved is not None and Parameters.from_mapping(saved).as_dict() == parameters


def _filled(form: QueryDict) -> dict[str, str]:
    return {
        name: text.strip() for name, text in form.dict().items() if isinstance(text, str) and text.strip()
    }


def _query_of(form: QueryDict) -> str:
    query = form.copy()
    query.pop("csrfmiddlewaretoken", None)
    return query.urlencode()


def _asked(form: QueryDict, kind: str) -> dict[str, Any]:
    filled = _filled(form)
    nested = {
        "kind": kind,
        "parameters": {name: filled[name] for name in (*CHOICES, *RANGES) if name in filled},
        "weights": dict(text.rpartition("=")[::2] for text in form.getlist("weight")),
        "axes": {
            name: re.split(r"[,;]?\s+|;", filled[key]) for name in AXES if (key := f"axis_{name}") in filled
        },
    }
    return _checked(StartRunSerializer, filled | nested)


def _checked(serializer: Any, given: dict[str, Any]) -> dict[str, Any]:
    try:
        return validated(serializer, given)
    except ValidationError as error:
        name, problems = next(iter(cast(dict[str, Any], error.detail).items()))
        title = OPTIONS[name].title if name in OPTIONS else name
        raise InputError(
            f"{title}: {problems[0] if isinstance(problems, list) else 'too many values.'}"
        ) from None
