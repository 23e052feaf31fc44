"""Text full of HTML stays text in what the server writes. A drill in tests/site/ also runs the scripts."""

import re

import lxml.etree
from django.utils.html import escape

from tests.every_feature import InProcess
from tests.routes.addresses import API, pages, routes
from tests.routes.calls import query_of
from tests.routes.junk import Call
from tests.routes.markup import MARKUP, injected, laden

SAFE_DISPOSITION = r"""(attachment|inline); (filename="([^"\\/\r\n]|\\")+"|filename\*=utf-8''[\w.%-]+)"""


def test_unescaped_text_would_be_found():
    for page in "<p>{}", '<a title="{}">', "<a title='{}'>", "<title>{}", "<textarea>{}", "<script>'{}'":
        assert injected(page.format(laden("x")))
        assert not injected(page.format(escape(laden("x"))))


def test_pages_reports_and_file_names_hold_no_injected_element(sandbox, made):
    admin, api = InProcess().admin(), API.format(slug=made.slug)
    admin.expect("GET", made.links["join"])
    calls = [Call("GET", address) for address in pages(made)]
    calls += [
        Call("GET", route.address(made), query_of(route, "GET", made))
        for route in routes()
        if "GET" in (route.handlers or ()) and "/schema/" not in route.path
    ]
    calls += [Call("GET", f"{api}runs/{made.ids['sweep']}/report/")]
    calls += [Call("GET", f"{api}coldstart/rdf/", {"person": made.person, "syntax": "rdfxml"})]
    calls += [Call("GET", f"/o/{made.slug}/usage/", {"concept": laden("unknown")})]
    found, showing = {}, 0
    for call in calls:
        answer = sandbox.send(admin.client, *call.encoded())
        kind, disposition = answer.headers.get("Content-Type", ""), answer.headers.get("Content-Disposition")
        assert disposition is None or re.fullmatch(SAFE_DISPOSITION, disposition), call.path
        if "html" in kind:
            showing += escape(MARKUP).encode() in answer.content
            found[call.path] = injected(answer.content)
        elif "+xml" in kind:
            found[call.path] = lxml.etree.fromstring(answer.content).findall(".//{*}s")
    print(f"{len(calls)} answers, {showing} pages that show laden text")
    assert not any(found.values()), str({path: places for path, places in found.items() if places})
    assert not sandbox.faults
    assert showing > 60


def test_mail_holds_it_as_text(toured, db):
    mails = toured[1]
    (html,) = [part.content for mail in mails for part in getattr(mail, "alternatives", ())]
    assert escape(MARKUP) in html and not injected(html)
    for mail in mails:
        assert laden("Drinks") in mail.subject and laden("Drinks") in mail.body
        assert mail.content_subtype == "plain"
        assert [name for name, value in mail.message().items() if "<s>" in value] == ["Subject"]
