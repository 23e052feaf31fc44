"""The quality page, and the usage panel of the editor."""

from django.http import HttpResponse
from django.shortcuts import render

from core.access import Ability
from ontology_admin.access import OntologyRequest, ontology_page
from ontology_admin.curation.findings import describe_findings
from ontology_admin.curation.views import paged
from ontology_admin.models import Ontology
from ontology_admin.snapshot import snapshot_of
from propagation.impact.quality import all_checks
from propagation.impact.usage import usage_of


@ontology_page(Ability.VIEW)
def quality(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    snapshot = snapshot_of(ontology)
    checks = all_checks(ontology, snapshot)
    asked = [check for check in checks if check.name == request.GET.get("check")]
    shown = next(iter(asked or [check for check in checks if check.found] or checks))
    page = paged(request, shown.found)
    findings = describe_findings(ontology, snapshot, shown, list(page))
    context = {
        "checks": checks,
        "shown": shown,
        "page": page,
        "findings": findings,
        "can_fix_all": len(findings) > 1 and all(_is_unambiguous(finding["fixes"]) for finding in findings),
        "data": {
            "revision": snapshot.revision,
            "check": shown.name,
            "fixes": [finding["fixes"] for finding in findings],
        },
    }
    return render(request, "impact/quality.html", context)


def _is_unambiguous(fixes: list[dict[str, object]]) -> bool:
    return len(fixes) == 1 and "operations" in fixes[0]


@ontology_page(Ability.VIEW)
def usage(request: OntologyRequest, ontology: Ontology) -> HttpResponse:
    snapshot = snapshot_of(ontology)
    key = snapshot.names.resolve(request.GET.get("concept", ""))
    return render(request, "impact/usage.html", usage_of(ontology, snapshot, key))
