from playwright.sync_api import expect

from obum_site.exports.tables import KINDS
from obum_site.exports.views import SUBJECTS
from tests.conftest import WINE


def test_the_form_offers_every_kind():
    assert [kind for subject in SUBJECTS for kind in subject.kinds] == list(KINDS)


def test_exporting_downloading_and_deleting(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    site.call("POST", f"ontologies/{slug}/feedback/", [{"person": "007", "concept": "alba"}])
    page.goto(f"/o/{slug}/exports/?kind=trial_people")
    expect(page.get_by_role("button", name="Export", exact=True)).to_be_disabled()
    page.get_by_role("radio", name="Profiles").check()
    expect(page.get_by_label("Branch")).to_be_hidden()
    page.get_by_label("Strongest concepts").fill("2")
    page.get_by_role("radio", name="JSON Lines").check()
    page.reload()
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text().count('{"person":"007"') == 2
    page.get_by_role("button", name="Delete Profiles").click()
    expect(page.get_by_text("No files yet")).to_be_visible()
