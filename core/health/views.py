"""The health check, the status page, and the answer to a request that failed."""

import sys
from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_safe

from core.health.models import Heartbeat
from core.health.outages import outage_behind
from core.health.probes import Finding, examine
from core.models import Job

JOBS_LISTED = 20

# Each part's icon, and what to know when it is not well.
PARTS = {
    "database": ("table", "Nothing can be read or saved until it is back."),
    "queue": ("list", "New jobs are kept, and start once it is back."),
    "workers": ("play", "Jobs wait. Start one with “obum worker”, or restart “obum serve”."),
    "scheduler": ("clock", "Results are not refreshed, nor lost jobs resumed. Start “obum scheduler”."),
    "storage": ("file", "Saving and importing need room. Free some space or check the folder."),
}


def _overall(found: dict[str, Finding]) -> str:
    if not found["database"].works:
        return "down"
    return "ok" if all(finding.works for finding in found.values()) else "degraded"


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """503 if no page can be served or, with `?all`, if any part is down. It names states and nothing else."""
    found = examine()
    overall = _overall(found)
    is_failing = overall == "down" or (overall == "degraded" and "all" in request.GET)
    states = {part: finding.state for part, finding in found.items()}
    response = JsonResponse({"status": overall, **states}, status=503 if is_failing else 200)
    response._has_been_logged = True  # type: ignore[attr-defined]  # monitors ask every few seconds
    return response


@require_safe
def status(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied("Only the site's admins see its status.")
    found, now, jobs = examine(), timezone.now(), Job.objects.select_related("ontology")
    waiting = jobs.filter(state=Job.State.QUEUED)
    failed = jobs.filter(state=Job.State.FAILED, finished__gt=now - timedelta(days=1))
    context = {
        "overall": _overall(found),
        "parts": [(part, found[part], *about) for part, about in PARTS.items()],
        "processes": Heartbeat.alive().order_by("-role", "started"),
        "waiting": waiting.count(),
        "waiting_since": waiting.aggregate(oldest=Min("created"))["oldest"],
        "running": jobs.filter(state=Job.State.RUNNING, lease__gte=now).count(),
        "failed": failed.count(),
        "jobs": [
            *jobs.filter(state__in=Job.UNFINISHED).order_by("-state", "pk")[:JOBS_LISTED],
            *failed.order_by("-pk")[:5],
        ],
        "now": now,
    }
    return render(request, "core/status.html", context)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. It reads no session, as the database may be what failed."""
    outage = outage_behind(sys.exception())
    code, detail = outage or (500, "The fault is ours. The log of the server has the details.")
    is_page = request.accepts("text/html") and not request.path.startswith("/api/")
    response: HttpResponse = JsonResponse({"detail": detail}, status=code)
    if is_page and not request.headers.get("HX-Request"):
        page = render_to_string("400.html" if outage else "500.html", {"exception": detail})
        response = HttpResponse(page, status=code)
    if outage:
        response["Retry-After"] = "60"
    return response
