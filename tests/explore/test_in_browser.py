"""The main job, as a new user does it, against real processes."""

import pytest
from playwright.sync_api import expect

from tests.conftest import WINE

ITEMS = b"item,concept,title\nb1,alba,A bottle\nb2,stout,A pint\n"
EVENTS = b"user,item,action,timestamp\nann,b1,buy,2024-01-05\nann,b1,buy,2024-02-05\nbob,b2,buy,2024-02-06\n"
MARKUP = "<img src=x onerror=alert(1)><a href='/x'>link</a>"


def painted(page, *parts):
    """Waits until the chart shows the state that has these parts in its address."""
    page.wait_for_function(
        "all => all.every(p => document.querySelector('.explore:not(.stale)')?.dataset.painted?.includes(p))",
        arg=list(parts),
    )


def values(page):
    # In one step, as a repaint replaces the rows.
    rows = page.evaluate("[...document.querySelectorAll('#list button')].map(row => row.innerText)")
    return {row.split("\n")[0].strip(" •"): float(row.split("\n")[-1].replace("−", "-")) for row in rows}


def click_cell(page, label):
    box = page.locator("#chart text", has_text=label).first.bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + box["height"] / 2, steps=2)
    expect(page.locator("#chart .hovertext")).to_contain_text(label)
    page.mouse.down()
    page.mouse.up()


def drag(page, slider, to):
    box = page.get_by_label(f"{slider} slider", exact=True).bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * to, box["y"] + box["height"] / 2, steps=6)
    value = page.get_by_label(slider, exact=True).input_value()
    painted(page, f"{slider.replace('maxP', 'max_p')}={value}")  # before the button is let go
    page.mouse.up()


@pytest.fixture
def wine(site, page):
    slug = site.add_ontology("wine.csv", WINE)
    rows = [{"person": "ann", "concept": "alba", "action": "like"}]
    site.call("POST", f"ontologies/{slug}/feedback/", rows)
    page.goto(f"/o/{slug}/explore/")
    painted(page, "person=ann")
    return slug


def test_from_dropped_files_to_an_explained_what_if(page, site):
    files = {"events.csv": EVENTS, "concepts.csv": WINE, "items.csv": ITEMS}
    page.get_by_label("Name", exact=True).fill("Dropped")
    page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": content} for name, content in files.items()]
    )
    page.wait_for_url("**/o/dropped/data/")
    page.get_by_role("button", name="Import 2 files").click()
    page.get_by_role("main").get_by_role("link", name="Explore").first.click()
    painted(page, "person=ann")
    before = values(page)
    assert next(iter(before)) == "Barbera d'Alba"

    drag(page, "k", 0.6)
    assert values(page)["Wine"] < before["Wine"]
    drag(page, "c", 0.1)
    assert 1 < float(page.get_by_label("c", exact=True).input_value()) < 1.3
    page.get_by_role("button", name="Reset").click()
    drag(page, "maxP", 0.42)
    assert "Nebbiolo" in values(page)
    assert "Beer" not in values(page)

    click_cell(page, "Nebbiolo")
    why = page.get_by_role("region", name="Why")
    expect(why).to_contain_text("Why Nebbiolo?")
    expect(why).to_contain_text("via Barbera → Red wine")
    assert site.call("GET", "ontologies/dropped/contexts/")[0]["parameters"]["max_p"] is None


def test_saving_a_what_if_in_place_and_as_a_new_context(page, site, wine):
    page.get_by_role("button", name="As published").click()
    page.get_by_role("button", name="Save as new context").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Paper")
    page.get_by_role("button", name="Save context").click()
    painted(page, "context=Paper")
    page.get_by_role("button", name="Stop at the surface").click()
    page.get_by_text("Action weights").click()
    page.get_by_label("like", exact=True).fill("3")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("button", name="Saved")).to_be_disabled()
    default, paper = site.call("GET", f"ontologies/{wine}/contexts/")
    assert (default["parameters"]["combine"], paper["parameters"]["combine"]) == ("mean", "reach")
    assert (paper["parameters"]["max_p"], paper["weights"]["like"]) == (2, 3)


def test_a_slow_answer_never_overwrites_a_newer_one(page, wine):
    held = []
    page.route("**/explore/?*sigma=0.1*", lambda route: held.append(route))
    page.get_by_label("sigma", exact=True).fill("0.1")
    page.get_by_label("sigma", exact=True).fill("1")
    page.wait_for_timeout(300)
    held[0].continue_()
    painted(page, "sigma=1")
    page.wait_for_load_state("networkidle")
    assert list(values(page)) == ["Barbera d'Alba"]


def test_everyone_replaces_a_sample_without_a_further_click(page, wine):
    def as_a_sample(route):
        route.fulfill(json=route.fetch().json() | {"sample": 1, "is_provisional": True})

    page.route("**/explore/?*quick=1*", as_a_sample)
    with page.expect_response(lambda answer: "rows=" in answer.url and "quick=" not in answer.url):
        page.goto(page.url.partition("?")[0] + "?cohort=everyone")
    expect(page.locator("#provisional")).to_contain_text("A sample of 1")
    expect(page.locator("#provisional")).to_be_hidden()


def test_zooming_charts_and_downloads_follow_the_address(page, wine):
    click_cell(page, "Red wine")
    painted(page, "selected=red")
    click_cell(page, "Red wine")
    painted(page, "focus=red")
    for chart in ("Sunburst", "Tree"):
        page.get_by_label(chart, exact=True).check()
        painted(page, f"chart={chart.lower()}")
        expect(page.locator("#chart")).to_contain_text("Nebbiolo")
    page.wait_for_url("**chart=tree**")
    page.reload()
    expect(page.get_by_role("navigation", name="Zoom")).to_have_text("DrinkWineRed wine")
    for choice, name in [
        ("Chart as an image", "interest.png"),
        ("Curve's numbers as CSV", "attenuation.csv"),
    ]:
        page.get_by_label("Downloads and more").click()
        with page.expect_download() as download:
            page.get_by_role("button", name=choice).click()
        assert download.value.suggested_filename == name
    page.go_back()
    expect(page.get_by_role("navigation", name="Zoom")).to_have_text("Drink")


def test_feedback_is_tried_out_with_no_data_and_labels_stay_text(page, site):
    slug = site.add_ontology("odd.csv", f'id,parent,label\nr,,Root\na,r,"{MARKUP}"\nb,r,Other\n'.encode())
    page.goto(f"/o/{slug}/explore/")
    expect(page.get_by_text("Nobody is chosen")).to_be_visible()
    page.get_by_label("Find a concept").fill("img")
    page.keyboard.press("Enter")
    painted(page, "selected=a")
    page.get_by_role("button", name="Like", exact=True).click()
    painted(page, "try=")
    assert list(values(page)) == [MARKUP, "Root", "Other"]
    expect(page.locator("#chart")).to_contain_text("<img src=x")
    assert page.locator("main img, #chart a").count() == 0
    assert site.call("GET", f"ontologies/{slug}/people/")["count"] == 0


def test_the_demo_fits_a_laptop_window(page):
    page.goto("/o/demo/explore/")
    painted(page, "person=")
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        1440,
        900,
    ]


def test_the_page_brings_the_typeface_that_its_labels_fit(page):
    page.goto("/o/demo/explore/")
    page.wait_for_selector(".explore[data-painted]")
    assert "Inter" in page.evaluate(
        "[...document.fonts].filter(f => f.status == 'loaded').map(f => f.family)"
    )
    labels = page.locator(".what-if label, .why th")
    assert not labels.evaluate_all(
        "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    )


def test_a_slow_plotly_holds_up_neither_the_numbers_nor_later_clicks(page):
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    with page.expect_response("**/api/v1/ontologies/demo/explore/**"):
        page.goto("/o/demo/explore/", wait_until="commit")
    page.unroute("**/plotly.min.js")  # which lets the held request through
    page.wait_for_selector(".explore[data-painted]")
    assert held
    click_cell(page, "Cheese")
    expect(page.get_by_role("region", name="Why")).to_contain_text("Why Cheese?")


def test_concepts_that_share_a_label_are_told_apart_after_a_repaint(site, page):
    slug = site.add_ontology("twins.csv", b"id,parent,label\ntop,,Top\na,top,Twin\nb,top,Twin\n")
    rows = [{"person": who, "concept": what, "action": "like"} for who, what in [("ann", "a"), ("bob", "b")]]
    site.call("POST", f"ontologies/{slug}/feedback/", rows)
    page.goto(f"/o/{slug}/explore/?person=ann")
    painted(page, "person=ann")
    page.get_by_label("Person or cohort").fill("bob")
    page.get_by_role("option", name="bob").click()
    painted(page, "person=bob")
    page.get_by_label("Try another action").select_option("buy")
    painted(page, "try=buy%3Db")
    expect(page.get_by_label("Try another action")).to_have_value("")
    page.locator("#list button", has_text="Top").click()
    painted(page, "selected=top")
    page.locator("#list button").first.click()
    painted(page, "selected=b")
