"""No page or call makes more queries as the data grows."""

import re
from collections import Counter

from django.db import connection

from tests.every_feature import InProcess
from tests.routes.addresses import pages, routes
from tests.routes.calls import query_of
from tests.routes.growing import COPIES, grow
from tests.routes.junk import Call

# An ontology has one of each, or the site does.
NOT_LISTED = {"Ontology", "FeedbackState", "Classification", "FetchPolicy"}
# All that is held about a person is looked for in every context, run and stored file, one by one.
SEARCHING_EVERYTHING = re.compile(r"/privacy/|/my/\d+/download/")


def reading_calls(made):
    calls = [Call("GET", address) for address in pages(made) if not address.startswith("/admin/")]
    calls += [
        Call("GET", route.address(made), query_of(route, "GET", made))
        for route in routes()
        if "GET" in (route.handlers or ()) and "/schema/" not in route.path
    ]
    return [call for call in calls if not SEARCHING_EVERYTHING.search(call.path)]


def empty_caches(sandbox):
    for memo in sandbox._memos:
        memo._values.clear()


def queries_of(calls, sandbox, client):
    """For each call its status, and how often it makes each kind of query. Caches start empty."""
    empty_caches(sandbox)
    found, made = [], Counter()

    def count(execute, sql, *arguments):
        if "SAVEPOINT" not in sql:
            made[re.sub(r"\d+|(%s, )+", "", sql)] += 1
        return execute(sql, *arguments)

    with connection.execute_wrapper(count):
        for call in calls:
            made = Counter()
            found.append((sandbox.send(client, *call.encoded()).status, made))
    return found


def test_more_rows_of_every_kind_take_no_more_queries(sandbox, made, request):
    """A query for each row would come `COPIES` more times at least. Fewer come from caches and throttles."""
    request.addfinalizer(lambda: empty_caches(sandbox))  # of the rows that are rolled back
    admin, calls = InProcess().admin(), reading_calls(made)
    admin.expect("GET", made.links["join"])
    before = queries_of(calls, sandbox, admin.client)
    assert grow(made.slug) <= NOT_LISTED
    after = queries_of(calls, sandbox, admin.client)
    grown = {
        call.path: (status, later_status, (many - few).most_common(2))
        for call, (status, few), (later_status, many) in zip(calls, before, after, strict=True)
        if max((many - few).values(), default=0) >= COPIES or status != later_status
    }
    assert not grown, "\n".join(f"{path}: {found!s:.400}" for path, found in grown.items())
    assert not sandbox.faults
    assert sum(status == 200 for status, _ in after) > 140
