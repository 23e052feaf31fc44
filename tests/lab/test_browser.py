from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect


def test_from_an_uploaded_ratings_file_to_an_adopted_context_and_a_report(page, site, shop, tmp_path):
    slug = site.add_ontology("shop.csv", shop.hierarchy_csv())
    (tmp_path / "ratings.csv").write_bytes(shop.csv(shop.ratings(60)))
    page.goto(f"/o/{slug}/lab/")
    page.get_by_role("link", name="Import feedback").click()
    page.locator("#upload input[type=file]").set_input_files(tmp_path / "ratings.csv")
    page.get_by_role("button", name="Import this file").click()
    expect(page.locator("#event-count")).to_have_text("1,440")

    page.get_by_role("link", name="Lab", exact=True).click()
    expect(page.get_by_role("radio", name="Temporal")).to_be_disabled()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.locator("#verdict")).to_contain_text("They lose to Calibrated")
    expect(page.locator("#curve .scatterlayer .trace")).to_have_count(8)

    page.get_by_role("link", name="Tune the settings").click()
    page.get_by_role("button", name="Search for the best settings").click()
    expect(page.locator("#tuned")).to_contain_text("on 30 people whom the search never saw")
    tuned = page.locator(".gain strong").inner_text()
    page.get_by_role("button", name="Adopt in the context “default”").click()
    expect(page.get_by_text("In use in default")).to_be_visible()
    run = site.call("GET", f"ontologies/{slug}/runs/{urlsplit(page.url).path.split('/')[-2]}/")
    best = run["result"]["search"]["best"]
    assert best != run["parameters"]
    path = f"ontologies/{slug}/profile/?person=p0"
    assert site.call("GET", path) == site.call(
        "GET", path + "".join(f"&{name}={value}" for name, value in best.items() if value is not None)
    )
    assert site.call("GET", path) != site.call("GET", f"{path}&k=1&c=auto&max_p=unlimited&combine=mean")

    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    download.value.save_as(tmp_path / "report.html")

    page.locator("#landscape .nsewdrag").scroll_into_view_if_needed()
    box = page.locator("#landscape .nsewdrag").bounding_box()
    page.mouse.click(box["x"] + 10, box["y"] + box["height"] - 10)
    page.wait_for_url("**/explore/*")
    query = parse_qs(urlsplit(page.url).query)
    assert (query["k"], query["c"]) == (["0.1"], ["1"])
    expect(page.locator("#accuracy")).to_contain_text("60 people")

    requests = []
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".gain strong")).to_have_text(tuned)
    expect(page.locator("#landscape .hm image")).to_have_count(1)
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [page.url]


def test_explore_shows_the_accuracy_of_the_sliders_beside_that_of_the_saved_settings(page, site, shop):
    slug = site.add_ontology("shop.csv", shop.hierarchy_csv())
    rows = [
        row | {"person": f"p{row['person']}", "concept": shop.ids[row["concept"]]} for row in shop.ratings()
    ]
    site.call("POST", f"ontologies/{slug}/feedback/", rows)
    saved = site.call("GET", f"ontologies/{slug}/accuracy/")["saved"]
    page.goto(f"/o/{slug}/explore/")
    expect(page.locator("#accuracy")).to_contain_text(f"{saved:.3f}same as saved")
    page.get_by_label("sigma slider").press("End")
    expect(page.locator("#accuracy")).to_contain_text(f"0.000saved {saved:.3f}worse")
    page.get_by_role("link", name="Test in the Lab").click()
    expect(page.get_by_label("sigma", exact=True)).to_have_value("1")
