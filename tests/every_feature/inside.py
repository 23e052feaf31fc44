"""Starts the jobs that no request starts on a small ontology. Each function returns the job's id."""

from unittest.mock import patch


def _latest(kind):
    from core.models import Job

    return Job.objects.filter(kind=kind.name).latest("pk").pk


def start_impact(slug, operations):
    from django.contrib.auth.models import User
    from rest_framework.test import APIRequestFactory, force_authenticate

    from propagation.impact import previewing
    from propagation.impact.api import ImpactAPI

    request = APIRequestFactory().post("/", {"operations": operations})
    force_authenticate(request, User.objects.get(username="admin"))
    with patch.object(previewing, "INLINE_PEOPLE", 0):
        return ImpactAPI.as_view()(request, slug=slug).data["job"]


def start_calibration(context_id):
    from propagation.calibration.fitting import start_refit
    from propagation.models import Context

    return start_refit(Context.objects.get(pk=context_id)).pk


def start_indexing(slug):
    from core.jobs import start_job
    from ontology_admin.models import Ontology
    from propagation.profiles.checkpointing import index_events

    ontology = Ontology.objects.get(slug=slug)
    arguments = {"ontology_id": ontology.pk, "version": ontology.feedback.version}
    return start_job(index_events, "Index events", arguments, ontology_id=ontology.pk).pk


def start_trial_figures(trial_id):
    from studies.models import Trial
    from studies.trials import results

    with patch.object(results, "MOST_PROFILES_IN_REQUEST", 0):
        results.figures_of(Trial.objects.get(pk=trial_id), refresh=True)
    return _latest(results.measure_trial)


def start_mail(address):
    """Also confirms the address, as the link in the first mail would."""
    from recommender.recommending import mailing, subscriptions

    subscriptions.confirm(subscriptions.awaiting_confirmation().filter(unconfirmed=address))
    mailing.start_due_mail()
    return _latest(mailing.send_weekly_mail)
