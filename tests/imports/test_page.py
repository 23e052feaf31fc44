from playwright.sync_api import expect

from tests.conftest import WINE
from tests.imports.helpers import stage

EVENTS = (
    b"customer;item;action;time\n<b>ann</b>;w1;Sip;01/02/2024\nbob;w1;buy;03/02/2024\nbob;w9;buy;03/02/2024\n"
)


def test_drop_correct_import_and_undo(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    page.goto(f"/o/{slug}/data/")
    files = {"events.csv": EVENTS, "items.csv": b"item,concept\nw1,Red wine\n", "blank.csv": b"\n"}
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": content} for name, content in files.items()]
    )
    expect(page.get_by_text("blank.csv is empty")).to_be_visible()
    card, confirm = (
        page.get_by_role("form", name="events.csv"),
        page.get_by_role("button", name="Import 2 files"),
    )
    expect(card).to_contain_text("<b>ann</b>")
    expect(confirm).to_be_disabled()

    card.get_by_label("What customer holds").select_option("person")
    expect(card).not_to_contain_text("No column is called")
    card.get_by_label("1 February 2024").click()
    expect(card).to_contain_text("3 Feb 2024")
    confirm.click()

    expect(page.locator("#report")).to_contain_text("2 new events from 2 people")
    expect(page.get_by_role("link", name="set a weight")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download it").click()
    assert "4,the item “w9” is unknown" in download.value.path().read_text()

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo events.csv").click()
    expect(page.locator("#event-count")).to_have_text("0")


def test_a_failed_import_waits_again_with_its_cause(ontology, client_as, run_jobs):
    client, batch = client_as("researcher"), stage(ontology, "person,item\nann,w1\n")
    client.post("/o/wine/data/import/", {"batch": batch.pk}, format="multipart")
    run_jobs()
    assert "import an items table" in client.get("/o/wine/data/").text
    assert "None of these rows can be used" in client.get(f"/o/wine/data/{batch.pk}/preview/").text
    client.post(f"/o/wine/data/{batch.pk}/discard/")
    assert not ontology.batches.exists()


def test_corrections_are_kept_and_a_wrong_one_is_not(ontology, client_as):
    client, batch = client_as("researcher"), stage(ontology, "a,b,c\nann,red,3\n")

    def correct(**more):
        form = {
            "kind": "feedback",
            "shown_kind": "feedback",
            "header": list("abc"),
            "shown_field": ["", "", "person"],
        }
        return client.post(f"/o/wine/data/{batch.pk}/preview/", form | more, format="multipart").text

    assert "data-ready" in correct(field=["person", "concept", "rating"], low="0", high="10")
    assert "not a time zone" in correct(field=["person", "concept", ""], zone="Mars")
    batch.refresh_from_db()
    assert (batch.interpretation["scale"], batch.interpretation["columns"]["rating"]) == ([0, 10], "c")
