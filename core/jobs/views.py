"""Following and cancelling jobs, by page and API."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.access import Account
from core.health.hindrances import hindrance_of
from core.jobs.queue import cancel_job
from core.models import Grant, Job, Role

JOBS_LISTED = 50


def visible_jobs(user: Account) -> QuerySet[Job]:
    """One's own jobs, the automatic ones of one's ontologies, and all where one is admin."""
    if user.is_superuser:
        return Job.objects.all()
    grants = Grant.objects.filter(user_id=user.pk or 0)
    return Job.objects.filter(
        Q(user_id=user.pk)
        | Q(user=None, ontology__in=grants.exclude(role=Role.PARTICIPANT).values("ontology"))
        | Q(ontology__in=grants.filter(role=Role.ADMIN).values("ontology"))
    )


def job_list(request: HttpRequest) -> HttpResponse:
    jobs = visible_jobs(request.user).select_related("user", "ontology").order_by("-pk")[:JOBS_LISTED]
    return render(request, "core/jobs.html", {"jobs": jobs})


@require_http_methods(["GET", "POST"])
def job_bar(request: HttpRequest, job_id: int) -> HttpResponse:
    """The progress bar, which polls this view, and posts to it to cancel."""
    job = get_object_or_404(visible_jobs(request.user), pk=job_id)
    if request.method == "POST":
        cancel_job(job)
    response = render(request, "core/job_bar.html", {"job": job, "hindrance": hindrance_of(job)})
    if job.is_finished:
        response["HX-Trigger"] = "job-finished"
    return response


class JobSerializer(serializers.ModelSerializer[Job]):
    hindrance = serializers.SerializerMethodField(help_text="Why the job cannot start, if a part is down.")

    class Meta:
        model = Job
        fields = [
            *("id", "title", "state", "progress", "step", "hindrance"),
            *("error", "result", "created", "finished"),
        ]

    def get_hindrance(self, job: Job) -> str:
        return hindrance_of(job)


class JobStartedSerializer(serializers.Serializer[None]):
    job = serializers.IntegerField(help_text="Follow it at jobs/ID/.")


class JobsAPI(APIView):
    @extend_schema(tags=["jobs"], operation_id="jobs_list", responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The latest jobs that you may see, newest first."""
        return Response(
            JobSerializer(visible_jobs(request.user).order_by("-pk")[:JOBS_LISTED], many=True).data
        )


@extend_schema(tags=["jobs"], responses=JobSerializer)
class JobAPI(APIView):
    def get(self, request: Request, job_id: int) -> Response:
        """A job's state, its progress from 0 to 1, and its result or error."""
        return Response(JobSerializer(get_object_or_404(visible_jobs(request.user), pk=job_id)).data)

    @extend_schema(responses={200: JobSerializer})
    def delete(self, request: Request, job_id: int) -> Response:
        """Cancel a job."""
        job = get_object_or_404(visible_jobs(request.user), pk=job_id)
        cancel_job(job)
        return Response(JobSerializer(job).data)
