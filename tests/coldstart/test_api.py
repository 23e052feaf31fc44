import pytest
import rdflib
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from core.models import Job
from obum_site.privacy.erasing import erase_person
from ontology_admin.models import Ontology
from propagation.imports import add_feedback, add_items
from propagation.imports.undoing import withdraw
from propagation.models import Batch, Event, FeedbackState, Person
from propagation.profiles.groups import Group
from propagation.profiles.histories import whole_evidence
from propagation.profiles.ledger import ledger_of
from propagation.profiles.setup import Setup, context_named
from recommender.community.exporting import SYNTAXES
from recommender.recommending import recommend
from studies.lab.stored import load
from tests.coldstart.test_community import GROUP

ITEMS = [
    {"item": "i1", "concept": "alba", "authors": "a; b", "year": 2020, "title": "First"},
    {"item": "i2", "concept": "asti", "authors": "a", "year": 2019},
    {"item": "i3", "concept": "stout", "authors": "b", "year": 2020},
    {"item": "i4", "concept": "alba"},
    {"item": "i5", "concept": "white", "title": "Paper 4"},
]
WHEN = "2020-06-01T00:00:00Z"


class Researcher:
    def __init__(self, client, ontology, run_jobs):
        self.client, self.ontology, self.run_jobs = client, ontology, run_jobs
        self.root = f"/api/v1/ontologies/{ontology.slug}/"

    def get(self, path, **query):
        return self.client.get(f"{self.root}coldstart/{path}/", query)

    def post(self, path, **body):
        return self.client.post(f"{self.root}coldstart/{path}/", body, format="json")

    def finish(self, answer):
        assert answer.status_code == 202, answer.content
        self.run_jobs()
        return Job.objects.get(pk=answer.json()["job"])

    def add(self, name, content):
        return self.finish(
            self.client.post(
                f"{self.root}coldstart/sources/",
                {"file": SimpleUploadedFile(name, content)},
                format="multipart",
            )
        )

    def choose(self, source, *properties):
        return self.finish(
            self.client.put(
                f"{self.root}coldstart/sources/{source}/", {"properties": properties}, format="json"
            )
        )

    def profile(self, person, variant):
        return {
            row["concept"]: row["interest"]
            for row in self.get("profile", person=person).json()["profiles"][variant]
        }

    def members(self, person):
        return [member["person"] for member in self.get("community", person=person).json()["members"]]


@pytest.fixture
def api(client_as, ontology, run_jobs):
    add_items(ontology, ITEMS)
    add_feedback(ontology, [{"person": "reader", "concept": "white", "action": "like", "time": WHEN}])
    return Researcher(client_as("researcher"), ontology, run_jobs)


def stored(person):
    events = Event.objects.filter(person__ident=person, batch__version__isnull=False)
    return sorted((event.item.ident if event.item else "concept", event.value) for event in events)


def test_the_new_system_profile_infers_ancestors(api):
    expected = {"alba": 1, "asti": 0.5, "barbera": 0.75, "red": 0.375, "wine": 0.1875, "drink": 0.09375}
    assert api.profile("a", "new-system") == pytest.approx(expected)
    assert api.profile("a", "majority")["stout"] == pytest.approx(1)
    assert b"b,b,1,authorship: 1" in api.get("community", person="a", download="csv").content
    assert api.get("profile", person="nobody").status_code == 404
    assert api.get("profile", person="a", gamma="nan").status_code == 400


def test_similar_people_lend_their_own_feedback_but_no_initial_profile(api):
    api.post("bootstrap", person="b")
    assert "asti" not in api.profile("b", "new-system") and api.profile("a", "union")[
        "asti"
    ] == pytest.approx(0.5)
    add_feedback(api.ontology, [{"person": "b", "concept": "nebbiolo", "action": "like", "time": WHEN}])
    profile = api.profile("a", "union")
    assert profile["nebbiolo"] == pytest.approx(1) and "stout" not in profile


def test_bootstrapping_starts_recommendations_once_and_can_be_undone(api):
    newest = FeedbackState.objects.get().newest_event
    batch = api.post("bootstrap", person="a", variant="new-system").json()["import"]
    assert stored("a") == [("i1", 1), ("i2", 0.5)]
    assert FeedbackState.objects.get().newest_event == newest
    offered = [each.item.ident for each in recommend(Ontology.objects.get(), Person.objects.get(ident="a"))]
    assert offered[0] == "i4" and not {"i1", "i2"} & set(offered)
    assert api.post("bootstrap", person="a").status_code == 409
    api.finish(api.client.delete(f"{api.root}imports/{batch}/"))
    assert not Person.objects.filter(ident="a").exists()
    assert api.post("bootstrap", person="a").status_code == 201


def test_the_lab_never_tests_on_an_initial_profile(api):
    add_feedback(api.ontology, [{"person": "b", "concept": "white", "action": "like", "time": WHEN}])
    api.post("bootstrap", person="a", variant="new-system")
    ontology = Ontology.objects.get()
    given = len(ledger_of(ontology)) - len(stored("a"))
    assert (
        len(load(Setup.saved(ontology, context_named(ontology))).history.log)
        == given
        < len(ledger_of(ontology))
    )


def test_an_authorship_already_in_the_feedback_is_not_doubled(api):
    add_feedback(api.ontology, [{"person": "a", "item": "i1", "action": "author", "time": WHEN}])
    api.post("bootstrap", person="a", variant="new-system")
    assert stored("a") == [("i1", 1), ("i2", 0.5)]


def test_an_authorship_imported_later_takes_the_place_of_its_estimate(api):
    def feedback():
        ontology = Ontology.objects.get()
        setup, person = Setup.saved(ontology, context_named(ontology)), Person.objects.get(ident="a")
        own, all_of_it = Group(setup, person).evidence.feedback, whole_evidence(setup).feedback
        assert sorted(own) == sorted(all_of_it[1:])  # the reader comes first
        return sorted(own)

    api.post("bootstrap", person="a", variant="new-system")
    assert feedback() == [0.5, 1]
    add_feedback(api.ontology, [{"person": "a", "item": "i2", "action": "author", "time": WHEN}])
    assert feedback() == [1, 1]
    events = api.client.get(f"{api.root}person/events/", {"person": "a"}).json()["events"]
    assert [(event["item"], event["value"]) for event in events if event["effect"] != "counts"] == [
        ("i2", 0.5)
    ]
    withdraw(Batch.objects.latest("pk"))
    assert feedback() == [0.5, 1]


def test_an_experiment_says_when_people_in_it_were_erased(api):
    add_items(api.ontology, [{"item": "i6", "concept": "asti", "authors": "a; b", "year": 2021}])
    job = api.finish(api.post("experiments", start=2021, years=1))
    for ident, erased in ("reader", 0), ("a", 1):
        erase_person(Ontology.objects.get(), ident, None)
        api.run_jobs()
        assert api.get(f"experiments/{job.pk}").json()["people_erased"] == erased
        page = api.client.get(f"/o/{api.ontology.slug}/coldstart/experiment/").text
        assert ("1 person who has since been erased" in page) == bool(erased)


def test_everyone_means_those_without_feedback(api):
    add_feedback(api.ontology, [{"person": "b", "concept": "white", "action": "like", "time": WHEN}])
    assert api.post("bootstrap").status_code == 400
    counts = [
        api.finish(api.post("bootstrap", everyone=True, strangers=new)).result["people"]
        for new in (False, True, True)
    ]
    assert counts == [0, 1, 0]
    assert (len(stored("a")), len(stored("b"))) == (3, 1)


def test_an_rdf_source_is_read_again_with_the_users_choices(api):
    report = api.add("group.ttl", GROUP).result
    assert (report["people"], report["publications"], report["in_library"]) == (4, 4, 1)
    assert api.profile("author-3", "new-system").keys() >= {"stout", "white"}
    assert api.members("student-1")[0] == "author-2"
    api.choose(
        report["source"], {"property": "https://example.org/group/mentors", "role": "relation", "weight": 3}
    )
    assert api.members("student-1")[0] == "author-1"
    properties = api.get(f"sources/{report['source']}").json()["properties"]
    failed = api.choose(
        report["source"], *({"property": each["property"], "role": ""} for each in properties)
    )
    assert "Choose at least one" in failed.error and api.members("student-1")[0] == "author-1"
    api.client.delete(f"{api.root}coldstart/sources/{report['source']}/")
    assert api.get("community", person="student-1").status_code == 404


def test_a_table_of_relations_reaches_somebody_without_publications(api):
    api.add("relations.csv", b"person,relation,other\nnew,member,project-1\nb,member,project-1\n")
    assert api.members("new") == ["b", "a"]
    assert api.post("bootstrap", person="new", variant="new-system").status_code == 400
    assert api.post("bootstrap", person="new").json()["events"] == 1  # only Alba is shared by both


def test_a_bad_file_names_its_cause(api):
    assert "line 2" in api.add("a.ttl", b"@prefix a: <urn:a> .\na:b a:c .").error
    assert "no RDF statements" in api.add("a.owl", b"id,parent\na,b\n").error


QUERY = """SELECT ?person ?topic ?value { ?person <http://purl.org/ontology/wi/core#preference> [
    <http://purl.org/ontology/wi/core#topic> ?topic ;
    <http://purl.org/ontology/wo/core#weight>/<http://purl.org/ontology/wo/core#weight_value> ?value ] }"""


def test_profiles_export_under_the_sources_iris(api, ontology, tmp_path):
    api.add("group.ttl", GROUP)
    api.post("bootstrap", person="author-1")

    def interests(content, syntax):
        graph = rdflib.Graph().parse(data=content, format=SYNTAXES[syntax][1])
        return {(str(person), str(topic)): float(value) for person, topic, value in graph.query(QUERY)}

    first, *others = (
        interests(api.get("rdf", person="author-1", syntax=name).content, name) for name in SYNTAXES
    )
    assert max(first, key=first.get) == (
        "https://example.org/group/author-1",
        "https://example.org/topics/alba",
    )
    assert all(other == first for other in others)
    call_command("export", ontology.slug, "profiles", str(tmp_path / "everyone.ttl"))
    everyone = interests((tmp_path / "everyone.ttl").read_bytes(), "turtle")
    assert first.items() < everyone.items()
    assert everyone["https://obum.invalid/person/reader", "https://obum.invalid/id/white"] > 0


def test_the_experiment_is_a_job_with_a_table(api):
    job = api.finish(api.post("experiments"))
    assert job.result["series"]["none"]["precision"]["mean"] == [0, 1]
    assert b"new-system,error_rate,0,0.5" in api.get(f"experiments/{job.pk}", download="csv").content
    assert "from 2020 to 2020" in api.finish(api.post("experiments", start=1990)).error


@pytest.mark.parametrize(
    ("role", "status"), [("researcher", 200), ("curator", 403), ("participant", 403), (None, 404)]
)
def test_only_those_who_may_see_people(client_as, ontology, role, status):
    client, root = client_as(role), f"/api/v1/ontologies/{ontology.slug}/coldstart/"
    pages = [f"/o/{ontology.slug}/coldstart/{page}" for page in ("", "everyone/", "sources/", "experiment/")]
    assert {client.get(path).status_code for path in [*pages, f"{root}people/", f"{root}sources/"]} == {
        status
    }
    assert client.post(f"{root}bootstrap/", {"everyone": True}).status_code == (
        202 if status == 200 else status
    )


def test_files_share_a_person_by_iri_and_not_by_local_name(api):
    paper = "<urn:x:{}> <urn:x:author> <https://{}.example/#me> ."
    for number, host in enumerate(["one", "two", "one"]):
        api.add("a.nt", paper.format(number, host).encode())
    people = api.get("people", q="me").json()["people"]
    assert {each["person"]: each["publications"] for each in people} == {
        "me": 2,
        "https://two.example/#me": 1,
    }


@pytest.mark.parametrize(("author", "year", "same"), [("a", 2020, 1), ("c", 2020, 0), ("a", 2001, 0)])
def test_a_publication_that_the_library_has_counts_once(api, author, year, same):
    paper = f"<urn:x:i1> <urn:x:author> <urn:x:{author}> ; <urn:x:year> {year} ."
    assert api.add("a.ttl", paper.encode()).result["in_library"] == same
    assert api.profile("a", "new-system")["alba"] == pytest.approx(1)
