import pytest
from django.core.management import call_command

from obum_site.demo import loading
from ontology_admin.models import Ontology
from propagation.models import Event
from propagation.profiles.groups import Group
from propagation.profiles.histories import whole_evidence, whole_history
from propagation.profiles.roster import cohort_named
from propagation.profiles.setup import Setup
from recommender.coldstart.bootstrapping import bootstrap_person, without_feedback
from recommender.community.profiles import Method


def test_the_demo_loads_once_and_its_cohorts_have_their_tastes(db):
    call_command("load_demo", verbosity=0)
    events = Event.objects.count()
    call_command("load_demo", verbosity=0)
    demo = Ontology.objects.get()
    assert Event.objects.count() == events > 10_000
    assert "simulated" in demo.description
    assert all(person.ident.startswith("sim-") for person in demo.people.all())
    assert not demo.report["warnings"]
    assert not any(batch.rejected for batch in demo.batches.all())

    everything, wine_fair = (Setup.saved(demo, context) for context in demo.contexts.all())
    scope, index = everything.scope, everything.snapshot.index
    assert not whole_evidence(everything).unweighted
    assert wine_fair.scope.level[index["barbera-d-alba"]] == 3
    log = whole_history(demo).log
    assert set(scope.is_leaf[log.concept[log.rating > 0]]) == {True, False}

    branches = ["wine", "beer", "vegetables", "sweets", "seafood", "coffee"]
    tastes = ["Wine lovers", "Beer and grill", "Plant-based", "Sweet tooth", "Seafood fans", "Café regulars"]
    for place, taste in enumerate(tastes):
        interest = Group(everything, cohort_named(demo, f"taste={taste}")).profile.interest
        assert scope.branch_mean(interest, [index[branch] for branch in branches]).argmax() == place

    writers = without_feedback(demo, strangers=True)
    assert len(writers) > 20
    assert bootstrap_person(demo, writers[0], Method())["events"] > 0


def test_an_interrupted_load_leaves_no_half_demo(db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(loading, "_tables", interrupt)
    with pytest.raises(KeyboardInterrupt):
        loading.load_demo()
    assert not Ontology.objects.exists()


def test_a_users_ontology_named_demo_is_left_alone(make_ontology):
    own = make_ontology(name="demo.csv")
    assert loading.load_demo() is None
    assert (own.concepts.count(), own.people.count()) == (10, 0)
