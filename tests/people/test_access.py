import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

API, PAGES = "/api/v1/ontologies/wine/", "/o/wine/"
ONE_PERSON = [f"{API}person/{part}/" for part in ("events", "interests", "timeline")] + [f"{PAGES}person/"]
INDIVIDUALS = [
    *[f"{address}?person=p1" for address in ONE_PERSON],
    *[f"{API}{path}" for path in ("people/", "people/?activity=1", "heatmap/", "heatmap/?as=csv")],
    *[f"{PAGES}people/{path}" for path in ("", "list/", "cohorts/")],
]
AGGREGATES = [f"{API}cohorts/", f"{API}distances/", f"{PAGES}distances/"]


def statuses(client, addresses):
    return {client.get(address).status_code for address in addresses}


@pytest.mark.parametrize(
    ("role", "individuals", "aggregates"),
    [
        ("admin", 200, 200),
        ("researcher", 200, 200),
        ("curator", 403, 200),
        ("participant", 403, 403),
        (None, 404, 404),
    ],
)
def test_each_role_sees_its_share(drinkers, client_as, role, individuals, aggregates):
    client = client_as(role)
    assert (statuses(client, INDIVIDUALS), statuses(client, AGGREGATES)) == ({individuals}, {aggregates})
    saved = client.post(f"{API}cohorts/", {"name": "x", "people": ["p1"]})
    deleted = client.delete(f"{API}cohorts/?name=x")
    assert (saved.status_code, deleted.status_code) == (
        (201, 204) if individuals == 200 else (individuals,) * 2
    )


def test_participants_see_themselves_alone_and_every_link_opens(drinkers, client_as, ontology):
    client = client_as("participant")
    assert client.get(f"{PAGES}person/").status_code == 400
    ontology.people.filter(ident="p1").update(account=client.user)
    assert statuses(client, [f"{address}?person=p1" for address in ONE_PERSON]) == {200}
    assert statuses(client, [f"{a}?person={other}" for a in ONE_PERSON for other in ("p2", "ghost")]) == {403}
    page = client.get(f"{PAGES}person/", follow=True).content.decode()
    links = re.findall(r'="(/o/[^"]*)"', page)
    assert "<h1>p1" in page
    assert {client.get(link, follow=True).status_code for link in links} == {200}


def test_query_counts_do_not_grow_with_the_data(drinkers, researcher, load):
    def counts():
        statuses(researcher, INDIVIDUALS + AGGREGATES)  # fills the caches
        found = {}
        for address in INDIVIDUALS + AGGREGATES:
            with CaptureQueriesContext(connection) as queries:
                researcher.get(address)
            found[address] = len(queries)
        return found

    few = counts()
    load("item,concept", *(f"i{n},asti" for n in range(60)))
    load("person,item,time", *(f"p{who},i{n},{1950 + n}-01-01" for n in range(60) for who in (1, n + 20)))
    for n in range(5):
        researcher.post(f"{API}cohorts/", {"name": f"cohort {n}", "people": [f"p{n}"]})
    assert counts() == few
