from collections import Counter

import pytest

from core.errors import InputError
from ontology_admin.editing import commit
from ontology_admin.snapshot import snapshot_of
from propagation.contexts.saving import create_context, update_context
from propagation.imports import add_items
from propagation.models import Person
from recommender.models.recommending import DailyRun
from recommender.recommending import recommend, treatment_of
from studies.models import Assignment
from studies.trials import crowds, pinning
from studies.trials.enrolling import enrol_newcomers
from studies.trials.managing import delete_trial, end_trial
from tests.trials.simulating import backdate

EDITS = [
    {"op": "add", "concept": "rose", "label": "Rosé", "parent": "wine"},
    {"op": "rename", "concept": "alba", "label": "Renamed"},
    {"op": "merge", "concept": "asti", "into": "rose"},
    {"op": "remove", "concept": "nebbiolo"},
]


def groups_in(trial):
    return dict(Assignment.objects.filter(group__trial=trial).values_list("person__ident", "group__name"))


def served(library, ident):
    return treatment_of(library.ontology, library.person(ident))


def test_assignment_is_balanced_and_follows_the_seed(library):
    library.crowd(26)
    splits = []
    for seed in (1, 1, 2):
        splits.append(groups_in(trial := library.start({}, {}, {}, seed=seed)))
        end_trial(trial)
    assert Counter(splits[0].values()) == {"A": 10, "B": 10, "C": 10}
    assert splits[0] == splits[1] != splits[2]


def test_newcomers_join_and_nobody_moves(library):
    trial = library.start()
    before = groups_in(trial)
    library.crowd(6)
    name = served(library, "p0").name
    enrol_newcomers(library.ontology)
    assert served(library, "p0").name == name != ""
    assert groups_in(trial).items() >= before.items()
    assert Counter(groups_in(trial).values()) == {"A": 5, "B": 5}


def test_looking_at_a_newcomer_does_not_enrol_them(library, client_as):
    trial, admin, who = library.start(), client_as("admin"), {"person": "p0"}
    library.crowd(1)
    api, pages = f"/api/v1/ontologies/{library.slug}/", f"/o/{library.slug}/"
    calls = ["recommendations/", "similar-people/", "library/search/", "privacy/download/"]
    calls += [f"trials/{trial.pk}/{part}" for part in ("figures/", "assignments.csv")]
    for address in [pages + "recommendations/", *(api + call for call in calls)]:
        assert admin.get(address, {**who, "q": "alba"}).status_code == 200, address
    assert admin.post(api + "rerank/", {**who, "items": ["alba1"]}).status_code == 200
    assert "p0" not in groups_in(trial)
    admin.post(api + "recommendations/", who)
    assert "p0" in groups_in(trial)


def test_each_group_is_served_its_own_way_until_the_end(library, run_jobs):
    create_context(library.ontology, {"name": "wines", "surface": {"wine": 0}})
    trial = library.start(
        {}, {"context": "wines", "model": "decay", "method": "quickstep", "flat": True, "may_draw": False}
    )
    ways = {}
    for ident, group in groups_in(trial).items():
        way = served(library, ident)
        ways[group] = way.setup.surface, way.setup.parameters.model, way.method, way.flat, way.may_draw
    assert ways == {
        "A": ({}, "anisotropic", "ranked", False, True),
        "B": ({"wine": 0}, "decay", "quickstep", True, False),
    }
    run_jobs()
    assert DailyRun.objects.exclude(file="").count() == 3
    with pytest.raises(InputError, match="End it"):
        delete_trial(trial)
    end_trial(trial)
    assert served(library, "ann").name == ""


def test_nobody_is_in_two_running_trials(library):
    for name, members in {"one": ["ann", "bob"], "two": ["bob", "cat"], "three": ["ann"]}.items():
        library.ontology.cohorts.create(name=name).members.set(Person.objects.filter(ident__in=members))
    first, second = library.start(cohort="one"), library.start(cohort="two")
    assert (set(groups_in(first)), set(groups_in(second))) == ({"ann", "bob"}, {"cat"})
    assert served(library, "dan").name == ""
    for cohort in ("one", "three"):
        with pytest.raises(InputError, match="End"):
            library.start(cohort=cohort)
    library.ontology.cohorts.all().delete()
    assert sum(group["people"] for group in library.figures(first).result["groups"]) == 2


@pytest.mark.parametrize("model", ["anisotropic", "decay", "calibrated"])
def test_later_edits_and_context_changes_do_not_disturb_a_trial(library, model):
    library.crowd(8)
    context = create_context(library.ontology, {"name": "wines", "surface": {"wine": 0}})
    trial = library.start(*[{"context": "wines", "model": model}] * 2)

    def seen():
        pinning._snapshots._values.clear()  # as in a process that starts after the edits
        trial.groups.update(crowd_file="")
        chosen = recommend(library.ontology, library.person())
        interest = served(library, "ann").group(library.person()).profile.interest
        return [(each.item.ident, each.topic_label) for each in chosen], interest[:10].round(9).tolist()

    before = seen()
    commit(library.ontology, EDITS)
    update_context(library.ontology, context.pk, {"parameters": {"k": 9}, "weights": {"like": -1}})
    context.delete()
    assert seen() == before
    assert {"Barbera d'Alba", "Barbera d'Asti"} <= {label for _, label in before[0]}


@pytest.mark.parametrize("model", ["anisotropic", "decay", "calibrated"])
def test_a_concept_added_later_counts_as_its_older_ancestor(library, model):
    library.crowd(8)
    trial = library.start(*[{"model": model}] * 2)
    assert recommend(library.ontology, library.person())
    added = [("superiore", "alba"), ("riserva", "superiore"), ("food", None)]
    commit(library.ontology, [{"op": "add", "concept": name, "parent": parent} for name, parent in added])
    add_items(library.ontology, [{"item": name, "concept": name} for name, _ in added])
    library.add(*({"person": "ann", "item": item, "action": "view"} for item in ("riserva", "food")))
    library.add({"person": "ann", "concept": "riserva"}, {"person": "ann", "concept": "food"})
    library.person().declarations.create(concept=11, level=1, start=0, end=1e10)
    topics = {
        each.item.ident: each.topic_id for each in recommend(library.ontology, library.person(), count=50)
    }
    assert topics["superiore"] == "alba"
    assert library.share(trial, "profile_accuracy") == (1, 2)


def test_a_pinned_snapshot_is_the_one_of_its_time(library):
    snapshots = [snapshot_of(library.ontology)]
    for edit in EDITS:
        commit(library.ontology, [edit])
        snapshots.append(snapshot_of(library.ontology))
    for then in snapshots:
        rebuilt = pinning.snapshot_at(library.ontology, then.revision)
        size, structure = len(then.ids), rebuilt.structure
        assert rebuilt.labels[:size] == then.labels
        assert structure.links.tolist() == then.structure.links.tolist()
        assert structure.successor[:size].tolist() == then.structure.successor.tolist()
        assert structure.removed.tolist() == then.structure.removed.tolist() + [True] * (11 - size)


def test_the_crowd_learns_each_week_and_a_large_log_waits_for_the_daily_run(library, monkeypatch, run_jobs):
    library.crowd(8)
    trial = library.start(*[{"model": "calibrated"}] * 2)
    backdate(trial, 86_400)
    assert served(library, "ann").setup.crowd.fit.people == 8
    backdate(trial, 6 * 86_400)
    monkeypatch.setattr(crowds, "MOST_EVENTS_IN_REQUEST", 1)
    assert served(library, "ann").setup.crowd.fit.people == 8
    run_jobs()
    assert served(library, "ann").setup.crowd.fit.people == 12
