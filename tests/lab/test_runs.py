import csv
import io

import pytest
from django.core.files.storage import default_storage

from obum_site.privacy.erasing import erase_person
from ontology_admin.models import Ontology
from propagation.imports.direct import add_feedback
from propagation.imports.jobs import import_table, undo_import
from studies.lab import sampling
from studies.lab.jobs import start_evaluation
from studies.models import Run

API, PAGE = "/api/v1/ontologies/shop/", "/o/shop/lab/"
SWEEP = {"kind": "sweep", "axes": {"k": [0.5, 2], "c": [1, 3], "max_p": [None], "sigma": [0.5]}}


@pytest.fixture
def ontology(make_ontology, shop):
    ontology = make_ontology(shop.hierarchy_csv(), "shop.csv")
    import_table(ontology, "ratings.csv", shop.csv(shop.ratings(24), "=person{}"))
    return Ontology.objects.get(pk=ontology.pk)


@pytest.fixture
def researcher(client_as):
    return client_as("researcher")


@pytest.fixture
def finished(researcher, run_jobs):
    def finish(path="runs/", **body):
        started = researcher.post(API + path, {"splits": 2} | body)
        assert started.status_code == 202, started.content
        run_jobs()
        run = researcher.get(f"{API}runs/{started.json()['run']}/").json()
        assert run["state"] == "done", Run.objects.get(pk=run["id"]).job.error
        return run

    return finish


def spearman(run, contender=0):
    return run["result"]["contenders"][contender]["measures"]["spearman"]["mean"]


def test_a_run_repeats_to_the_same_numbers_until_its_data_is_gone(finished, researcher, ontology):
    run = finished(seed=5, parameters={"k": 2})
    assert (run["design"]["protocol"], run["design"]["seed"], run["parameters"]["k"]) == ("leaf", 5, 2)
    assert (run["data"]["revision"], run["data"]["version"]) == (1, ontology.feedback.version)
    assert ontology.contexts.get().parameters == {}

    add_feedback(ontology, [{"person": "new", "concept": f"b{n}x1", "rating": n + 1} for n in range(4)])
    again = finished(f"runs/{run['id']}/repeat/")
    assert again["result"] == run["result"]
    assert b"Same numbers as" in researcher.get(again["url"]).content
    assert finished(f"runs/{run['id']}/repeat/", exactly=False)["result"]["facts"]["scored"] == 25

    undo_import(ontology.batches.earliest("pk"))
    refused = researcher.post(f"{API}runs/{run['id']}/repeat/")
    assert refused.status_code == 400 and "feedback has been removed" in refused.json()["detail"]


def test_per_person_results_add_up_to_the_headline(finished, researcher):
    run = finished()
    rows = list(
        csv.DictReader(io.StringIO(researcher.get(f"{API}runs/{run['id']}/people/").content.decode()))
    )
    chosen = [row for row in rows if row["contender"] == "chosen"]
    assert {row["person"] for row in chosen} == {f"'=person{n}" for n in range(24)}
    total = sum(float(row["spearman"]) * int(row["splits"]) for row in chosen)
    assert total / sum(int(row["splits"]) for row in chosen) == pytest.approx(spearman(run))


def test_runs_are_compared_person_by_person(finished, researcher):
    runs = [finished(), finished(parameters={"direction": "vertical"}), finished(protocol="upward")]
    query = {"run": [run["id"] for run in runs]}
    worse, unlike = researcher.get(f"{API}runs/compare/", query).json()["differences"]
    assert (worse["mean"], worse["direction"], unlike) == (pytest.approx(-spearman(runs[0])), -1, None)
    assert b"Another protocol" in researcher.get(f"{PAGE}compare/", query).content
    assert researcher.get(f"{PAGE}compare/", {"run": [runs[0]["id"], 999]}).status_code == 404


def test_tuned_settings_are_adopted_in_place_or_as_a_new_context(finished, researcher, ontology):
    run = finished(**SWEEP, parameters={"direction": "down"})
    best, adopt = run["result"]["search"]["best"], f"{API}runs/{run['id']}/adopt/"
    assert researcher.post(adopt, {"name": "tuned"}).json() == {"name": "tuned", "parameters": best}
    assert ontology.contexts.get(name="default").parameters == {}
    assert "already" in researcher.post(adopt, {"name": "tuned"}).json()["detail"]
    researcher.post(adopt)
    assert ontology.contexts.get(name="default").parameters == best
    later = finished()
    assert f"Tuning {run['id']} has their fair figure".encode() in researcher.get(later["url"]).content


def test_the_calibrated_model_can_be_adopted_and_is_then_the_one_under_test(finished, researcher):
    run = finished()
    assert b"Adopt the calibrated model" in researcher.get(run["url"]).content
    researcher.post(f"{API}runs/{run['id']}/adopt/", {"contender": "calibrated"})
    assert b"explore/?context=default" in researcher.get(run["url"]).content
    later = finished(splits=3)
    assert [each["key"] for each in later["result"]["contenders"][:2]] == ["chosen", "anisotropic"]
    assert spearman(later) == spearman(later, -1) > spearman(later, 1)
    assert researcher.get(f"{API}accuracy/").json()["saved"] == pytest.approx(spearman(later))
    assert researcher.get(finished(**SWEEP)["url"]).status_code == 200


def test_the_report_keeps_text_as_text_and_names_nobody(finished, researcher, ontology):
    markup = "</script><img src=x onerror=alert(1)>"
    Ontology.objects.update(name=markup)
    ontology.contexts.create(name=markup)
    run = finished(**SWEEP, context=markup)
    report = researcher.get(f"{API}runs/{run['id']}/report/").content.decode()
    assert "&lt;img src=x" in report and "<img src=x" not in report
    assert "=person" not in report and "csrfmiddlewaretoken" not in report


def test_live_accuracy_is_that_of_an_evaluation(finished, researcher):
    live = researcher.get(f"{API}accuracy/", {"c": 1}).json()
    run = finished(splits=3)
    assert (live["saved"], live["current"]) == pytest.approx((spearman(run), spearman(run, 3)))
    assert (live["people"], live["sampled_from"]) == (24, None)


def test_a_long_log_is_sampled_and_a_sample_rules_nothing_out(researcher, ontology, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_EVENTS_IN_REQUEST", 10)
    monkeypatch.setattr("propagation.profiles.sampling.SMALLEST_SAMPLE", 12)
    live = researcher.get(f"{API}accuracy/").json()
    assert (live["people"], live["sampled_from"]) == (12, 24)
    temporal = researcher.get(f"{API}protocols/").json()["protocols"][-1]
    assert temporal["obstacle"] is None and "all the same one" in temporal["doubt"]
    fields = researcher.get(f"{PAGE}fields/").text
    assert "A sample of the people" in fields and "disabled" not in fields


def test_a_comparison_says_when_people_in_its_runs_were_erased(finished, researcher, ontology, run_jobs):
    runs = {"run": [finished()["id"], finished(seed=1)["id"]]}
    assert "been erased" not in researcher.get(f"{PAGE}compare/", runs).text
    erase_person(ontology, "=person1", None)
    run_jobs()
    page = researcher.get(f"{PAGE}compare/", runs).text
    assert "since been erased" in page and "on 23 people" in page


def test_an_ontology_without_feedback_says_what_to_do(make_ontology, client_as):
    client = client_as("researcher", within=make_ontology())
    assert b"Import feedback" in client.get("/o/wine/lab/").content
    assert client.get("/api/v1/ontologies/wine/accuracy/").json()["available"] is False


def test_a_protocol_that_does_not_fit_fails_with_the_reason(researcher, ontology, run_jobs):
    run = start_evaluation(ontology, researcher.user, "temporal")
    run_jobs()
    assert b"all the same one" in researcher.get(run.get_absolute_url()).content
    assert researcher.get(f"{API}runs/{run.pk}/report/").status_code == 400
    assert researcher.get(f"{API}protocols/").json()["protocols"][0] == {"name": "leaf", "obstacle": None}


@pytest.mark.parametrize(
    "body",
    [{"protocol": "best"}, {"seed": -1}, {"cut": "nan"}, {"context": "none"}, {"parameters": {"k": "x"}},
     {"parameters": {"kk": 1}}, {"weights": {"buy": "x"}}, {"kind": "sweep", "axes": {"k": [[1]]}}],
)  # fmt: skip
def test_bad_settings_are_refused_at_once(researcher, body):
    assert researcher.post(f"{API}runs/", body).status_code == 400
    assert not Run.objects.exists()


def test_the_form_keeps_what_was_typed_after_an_error(researcher):
    page = researcher.post(PAGE, {"splits": "many", "k": "2"}, format="multipart")
    assert page.status_code == 400 and b"Random splits: A valid integer" in page.content
    assert b"splits=many&amp;k=2" in page.content


@pytest.mark.parametrize(("role", "status"), [("curator", 403), ("participant", 403), (None, 404)])
def test_only_those_who_may_see_people_get_in(client_as, ontology, role, status):
    run, client = start_evaluation(ontology, None), client_as(role)
    calls = [
        "runs/",
        "accuracy/",
        "protocols/",
        "runs/compare/",
        *(f"runs/{run.pk}/{end}" for end in ("", "people/", "report/")),
    ]
    pages = ["", "tune/", "fields/", "compare/", f"runs/{run.pk}/"]
    assert {
        client.get(path).status_code for path in [API + c for c in calls] + [PAGE + p for p in pages]
    } == {status}
    posts = [f"{base}runs/{run.pk}/{end}/" for base in (API, PAGE) for end in ("adopt", "repeat")]
    assert {client.post(path).status_code for path in [*posts, f"{API}runs/", PAGE]} == {status}


def test_deleting_a_run_deletes_its_file(finished, researcher, django_capture_on_commit_callbacks):
    scores = Run.objects.get(pk=finished()["id"]).scores
    assert default_storage.exists(scores)
    with django_capture_on_commit_callbacks(execute=True):
        researcher.delete(f"{API}runs/{Run.objects.get().pk}/")
    assert not default_storage.exists(scores)
