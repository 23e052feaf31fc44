from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)><b>&amp;"
HIERARCHY = "id,parent,label\ntop,,Top\n" + "".join(
    f"b{n},top,{MARKUP if n == 0 else f'Branch {n}'}\nx{n},b{n},X {n}\ny{n},b{n},Y {n}\n" for n in range(8)
)


@pytest.fixture(scope="module")
def slug(site):
    slug = site.add_ontology("bush.csv", HIERARCHY.encode())
    rows = [
        {"person": f"{MARKUP}/{n}", "concept": concept, "action": "like", "time": f"2024-0{month}-01"}
        for n in range(20)
        for month, concept in ((1, f"x{n % 2}"), (2, f"b{n % 2}"))
    ]
    site.call("POST", f"ontologies/{slug}/feedback/", rows)
    return slug


def point(page, chart, across, down):
    box = page.locator(f"#{chart} .nsewdrag").bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_label(f"Download {name}").click()
    return download.value.path().read_bytes()


def test_from_the_heatmap_to_a_cohort_and_a_person(page, site, slug):
    page.goto(f"/o/{slug}/people/")
    expect(page.locator("#heatmap .annotation-text").first).to_contain_text("<img src=x")
    assert downloaded(page, "the heatmap as a PNG image").startswith(b"\x89PNG")
    assert downloaded(page, "the heatmap as CSV").count(b"\n") == 21

    page.mouse.move(*point(page, "heatmap", 0.5, 0.02))
    page.mouse.down()
    page.mouse.move(*point(page, "heatmap", 0.5, 0.48), steps=5)
    page.mouse.up()
    expect(page.get_by_role("heading", name="10 people selected")).to_be_visible()
    page.get_by_label("Cohort name").fill("<i>half</i>")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved “<i>half</i>”")).to_be_visible()
    assert site.call("GET", f"ontologies/{slug}/cohorts/")["cohorts"][1]["size"] == 10

    page.locator("#heatmap .annotation-text-g rect.bg").nth(1).click(force=True)
    expect(page.locator("#trail [aria-current]")).to_have_text("Branch 1")
    page.go_back()
    expect(page.locator("#heatmap .annotation-text")).to_have_count(8)

    page.mouse.click(*point(page, "heatmap", 0.3, 0.77))
    page.wait_for_url("**/person/?*")
    expect(page.locator("h1")).to_have_text(parse_qs(urlsplit(page.url).query)["person"][0])
    expect(page.locator("#event-rows tr")).to_have_count(2)
    expect(page.locator("#timeline .legendtext")).to_have_count(5)
    page.get_by_label("Level").select_option("1")
    expect(page.locator("#interests li")).to_have_count(8)
    assert "selected=b" in page.locator("#interests a").first.get_attribute("href")
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    expect(page.locator("#timeline .legendtext")).to_have_count(5)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.locator("main img")).to_have_count(0)


def test_the_list_and_the_cohorts(page, slug):
    page.goto(f"/o/{slug}/people/list/")
    expect(page.locator("#people-rows tr")).to_have_count(20)
    page.get_by_label("Search").fill("/17")
    expect(page.locator("#people-rows td:first-child")).to_have_text([f"{MARKUP}/17"])

    page.get_by_role("link", name="Cohorts").click()
    page.get_by_label("Name", exact=True).fill("Two")
    page.get_by_label("Ids").fill(f"{MARKUP}/1\n\n{MARKUP}/2 \n")
    page.get_by_role("button", name="Save cohort").click()
    row = page.get_by_role("row", name="Two saved 2")
    page.on("dialog", lambda dialog: dialog.accept())
    row.get_by_role("button", name="Delete").click()
    expect(row).to_have_count(0)


def test_distances_follow_c_and_open_a_branch(page, slug):
    page.goto(f"/o/{slug}/distances/")
    expect(page.locator("#size-note")).to_contain_text("whole branch: 25")
    page.mouse.click(*point(page, "distances", 0.5, 1.5 / 25))
    expect(page.locator("#trail [aria-current]")).to_have_text(MARKUP)
    page.get_by_label("c", exact=True).fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("#distances-csv")).to_have_attribute(
        "href", f"/api/v1/ontologies/{slug}/distances/?concept=b0&c=4&as=csv"
    )
    assert page.evaluate("document.getElementById('distances').data[0].z[1]") == [0.25, 0, 0.5]
