from playwright.sync_api import expect

from tests.conftest import WINE
from tests.editor.test_browser import confirm, parents, row


def with_people(site):
    slug = site.add_ontology("wine.csv", WINE)
    events = [
        {"person": f"p{n}", "concept": concept} for n in range(6) for concept in ("stout", "stout", "white")
    ]
    site.call("POST", f"ontologies/{slug}/feedback/", events)
    return slug


def test_a_curator_drags_previews_merges_undoes_and_exports(page, site):
    slug = with_people(site)
    page.goto(f"/o/{slug}/editor/?concept=stout")
    dialog = page.get_by_role("dialog")
    row(page, "Stout").drag_to(row(page, "Wine"))
    expect(dialog.get_by_text("6 of 6 people would have other top 5 interests")).to_be_visible()
    expect(dialog.locator(".heatmaplayer image")).to_have_count(2)
    dialog.get_by_label("Difference").check()
    expect(dialog.locator(".heatmaplayer image")).to_have_count(1)
    confirm(page, "Move")
    assert parents(site, slug, "stout") == {"wine"}

    row(page, "Beer").click()
    expect(page.get_by_text("No events or items.")).to_be_visible()
    page.get_by_role("button", name="Merge").click()
    page.get_by_role("combobox", name="Into").fill("stout")
    page.get_by_role("option", name="Stout").click()
    expect(dialog.locator("[data-impact=done]")).to_be_visible()
    confirm(page, "Merge")
    expect(row(page, "Beer")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(row(page, "Beer")).to_be_visible()

    page.get_by_role("link", name="Export").click()
    expect(page.get_by_role("heading", name=f"{slug}-r4.csv")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert set(download.value.path().read_text("utf-8-sig").splitlines()) == set(
        WINE.decode().replace("stout,beer", "stout,wine").splitlines()
    )


def test_a_release_is_reviewed_and_its_redundant_link_removed(page, site):
    slug = with_people(site)
    rename = {"op": "rename", "concept": "stout", "label": "Dry stout"}
    site.call("POST", f"ontologies/{slug}/changes/", {"base_revision": 1, "operations": [rename]})
    release = WINE.replace(b"Stout", b"<i>Porter</i>") + b"stout,drink,\n"
    page.goto(f"/o/{slug}/releases/")
    page.get_by_label("New version").set_input_files(
        {"name": "v2.csv", "mimeType": "text/csv", "buffer": release}
    )
    expect(page.get_by_text("Gain most")).to_be_visible()
    page.get_by_role("radio", name="<i>Porter</i>").check()
    page.get_by_role("link", name="Renamed").click()
    expect(page.get_by_text("Was “Stout”.")).to_be_visible()
    page.get_by_role("button", name="Apply the release").click()
    expect(page.get_by_role("heading", name="Applied the release v2.csv")).to_be_visible()

    page.get_by_role("link", name="Quality").click()
    expect(page.get_by_role("link", name="<i>Porter</i>")).to_be_visible()
    page.get_by_role("button", name="Remove the link").click()
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Remove the link")).to_be_visible()
