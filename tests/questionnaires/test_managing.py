import csv

import pytest

from propagation.imports.direct import add_feedback
from propagation.models import Event, Person
from studies.models import Questionnaire, Respondent, Run


def table(study, name):
    return list(
        csv.DictReader(study.client.get(study.address + name).content.decode("utf-8-sig").splitlines())
    )


@pytest.mark.parametrize(("role", "status"), [("curator", 403), ("participant", 403), (None, 404)])
def test_only_those_who_may_see_people_get_in(study, client_as, role, status):
    client, page = client_as(role), study.made["url"]
    reads = [
        page,
        f"{page}edit/",
        *(study.address + end for end in ("", "results/", "answers/", "respondents/")),
    ]
    answers = [*map(client.get, reads), client.post(f"{page}delete/"), client.delete(study.address)]
    assert {answer.status_code for answer in answers} == {status}


def test_another_ontologys_questionnaire_is_not_found(study, make_study, make_ontology):
    other = make_study(make_ontology())
    assert other.client.get(f"{other.api}questionnaires/{study.made['id']}/").status_code == 404


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"low": 5}, "from low to high"),
        ({"low": -10, "high": 10}, "at most 11 points"),
        ({"concepts": ["cider"]}, "cider"),
        ({"concepts": []}, "concepts"),
        ({"ask": 0}, "ask"),
        ({"consent": " "}, "consent"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(study, changes, cause):
    refused = study.client.patch(study.address, {"title": "Other", **changes})
    assert refused.status_code == 400 and cause in refused.json()["detail"]
    assert study.get() == study.made


@pytest.mark.parametrize("change", [{"high": 7}, {"low_label": "Love it"}, {"question": "How often?"}])
def test_what_an_answer_means_is_fixed_while_there_are_respondents(study, change):
    taker = study.take(5)
    assert study.client.patch(study.address, change).status_code == 409
    assert study.change(title="Wines", high=5)["title"] == "Wines"
    taker.do("withdraw")
    assert change.items() <= study.change(**change).items()


def test_children_and_leaves_of_a_branch(study):
    def below(take):
        found = study.client.get(
            f"{study.api}questionnaires/below/", {"concept": "Wine", "take": take}
        ).json()
        return [one["concept"] for one in found]

    assert below("children") == ["red", "white"]
    assert below("leaves") == ["alba", "asti", "nebbiolo", "white"]


def test_results_count_each_point_and_completion(study):
    study.take(5, None, 1, 1, 1)
    study.take(2, 4)
    results = study.get("results/")
    totals = [results[name] for name in ("started", "finished", "completion", "ratings", "skipped")]
    assert totals == [2, 1, 0.5, 6, 1]
    stout, white = results["concepts"][:2]
    assert (stout["counts"], stout["mean"], white["skipped"], white["mean"]) == ([0, 1, 0, 0, 1], 3.5, 1, 4)


def test_the_page_is_sent_again_only_when_there_is_news(study):
    taker = study.take(5)
    seen = {"seen": study.client.get(study.made["url"]).context["stamp"]}
    assert study.client.get(study.made["url"], seen).status_code == 204
    taker.do("answer", question=0, value=1)
    assert study.client.get(study.made["url"], seen).status_code == 200


def test_downloads_hold_answers_and_consent_as_text(make_study):
    study = make_study(consent="=1+1", low=-2, high=2)
    study.take(-2, None)
    answers, (respondent,) = table(study, "answers/"), table(study, "respondents/")
    cells = [(row["concept"], row["rating"], row["low"], row["person"]) for row in answers]
    assert cells == [("stout", "-2", "-2", respondent["person"]), ("white", "", "-2", respondent["person"])]
    assert (respondent["consent"], respondent["answered"], respondent["finished"]) == ("'=1+1", "2", "")


def test_a_deleted_cohort_comes_back_whole_and_spares_a_namesake(make_study, ontology):
    study = make_study(title="a=b", ask=1)
    study.take(1)
    ontology.cohorts.all().delete()
    ontology.cohorts.create(name="a-b respondents")
    study.take(2)
    sizes = {cohort.name: cohort.members.count() for cohort in ontology.cohorts.all()}
    assert sizes == {"a-b respondents": 0, "a-b respondents 2": 2}


def test_deleting_takes_its_ratings_and_leaves_all_others(study, make_study, ontology):
    add_feedback(ontology, [{"person": "ann", "concept": "beer", "rating": 2}])
    make_study(ask=1, title="Other").take(4)
    for value in 1, 2, 3:
        study.take(*[value] * 5)
    assert study.client.delete(f"{study.address}respondents/{Respondent.objects.last()}/").status_code == 204
    assert len(study.ratings()) == 12
    assert study.client.delete(study.address).status_code == 204
    assert study.ratings() == [("beer", 2), ("stout", 4)]
    assert [model.objects.count() for model in (Event, Person, Questionnaire)] == [2, 2, 1]
    assert ontology.cohorts.get().name == "Other respondents"


def test_evaluating_needs_answers_and_takes_in_unfinished_ones(make_study, make_ontology, run_jobs):
    leaves = [f"{branch}{number}" for branch in "ab" for number in range(6)]
    rows = ["id,parent", "top,", "a,top", "b,top", *(f"{leaf},{leaf[0]}" for leaf in leaves)]
    study = make_study(make_ontology("\n".join(rows).encode()), concepts=leaves)
    assert "Nobody has given" in study.client.post(f"{study.address}evaluate/").json()["detail"]
    study.take(1)
    assert "too few" in study.client.post(f"{study.address}evaluate/").json()["detail"]
    study.take(5, 4, 5, 5, 4, 5, 1, 2, 1, 1, 2)
    started = study.client.post(f"{study.made['url']}evaluate/")
    run_jobs()
    run = Run.objects.get()
    assert started.url == run.get_absolute_url()
    assert (run.state, run.design["protocol"], run.data["events"]) == ("done", "leaf", 12)


def test_evaluating_scores_only_its_own_respondents(make_study, make_ontology, run_jobs):
    leaves = [f"{branch}{number}" for branch in "ab" for number in range(3)]
    rows = ["id,parent", "top,", "a,top", "b,top", *(f"{leaf},{leaf[0]}" for leaf in leaves)]
    ontology = make_ontology("\n".join(rows).encode())
    study, other = (make_study(ontology, concepts=leaves) for _ in range(2))
    other.take(1, 2, 3, 4, 5, 1)
    study.take(1)
    assert "too few" in study.client.post(f"{study.address}evaluate/").json()["detail"]
    study.take(5, 4, 3, 1, 2, 1)
    first = study.client.post(f"{study.address}evaluate/").json()["run"]
    run_jobs()
    study.client.post(f"{study.api}runs/{first}/repeat/", {"exactly": False})
    run_jobs()
    assert [(run.data["people"], run.data["events"]) for run in Run.objects.all()] == [(2, 7), (2, 7)]
    assert "respondents of questionnaire" in study.client.get(Run.objects.first().get_absolute_url()).text
    for questionnaire, erased in (other, 0), (study, 1):
        person = Respondent.objects.filter(questionnaire=questionnaire.made["id"]).first().pseudonym
        questionnaire.client.delete(f"{questionnaire.address}respondents/{person}/")
        assert Run.objects.get(pk=first).people_erased == erased


def test_the_form_locks_an_answered_scale_and_a_copy_frees_it(study):
    study.take(5)
    form, copy = (study.client.get(study.made["url"] + page).content.decode() for page in ("edit/", "copy/"))
    assert f'data-id="{study.made["id"]}"' in form and "stay as they are" in form
    assert 'data-id=""' in copy and "stay as they are" not in copy and "Nebbiolo" in copy


def test_it_goes_with_its_ontology(study, client_as):
    study.take(1, 2, 3, 4, 5)
    study.ontology.delete()
    assert not Respondent.objects.exists() and not Event.objects.exists()
