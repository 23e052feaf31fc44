"""What-if on WordNet through a real server and browser, and imports from upload to browsable.

Usage: OBUM_SAMPLE_DATA=FOLDER python -m benchmarks.explore
"""

import http.client
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from tests.running_site import Site, chromium

MOVES = 100
COHORT = 10_000

# Moves the k slider, and resolves once the browser has shown the frame with the answer.
MOVE_SLIDER = """position => new Promise((resolve) => {
  const start = performance.now();
  const shown = () => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve(performance.now() - start);
    channel.port2.postMessage(0);
  });
  document.addEventListener("explore-painted", shown, { once: true });
  const slider = document.querySelector("[data-slider=k] [type=range]");
  slider.value = position;
  slider.dispatchEvent(new Event("input"));
})"""


def report(what: str, milliseconds: list[float]) -> None:
    median, worst = np.percentile(milliseconds, [50, 95])
    print(f"{what:<58} median {median:6.1f} ms   95th percentile {worst:6.1f} ms", flush=True)


def time_calls(site: Site, what: str, addresses: list[str]) -> None:
    connection, times = http.client.HTTPConnection("127.0.0.1", site.port), []
    for address in addresses:
        start = time.perf_counter()
        connection.request("GET", f"/api/v1/{address}", headers={"Authorization": f"Bearer {site.token}"})
        response = connection.getresponse()
        body = response.read()
        times.append((time.perf_counter() - start) * 1000)
        assert response.status == 200, body
    report(what, times[1:])


def time_slider(page: Any, what: str, query: str) -> None:
    page.goto(f"/o/wordnet/explore/?{query}")
    page.wait_for_selector(".explore[data-painted]:not(.stale)")
    page.wait_for_load_state("networkidle")
    report(what, [page.evaluate(MOVE_SLIDER, 100 + 5 * move) for move in range(MOVES)])


def add_simulated_people(site: Site, table: bytes) -> None:
    """One person with 100 sources, and a cohort of people with 20 each."""
    ids = sorted({line.split("\t")[0] for line in table.decode().splitlines()[1:]})
    random = np.random.default_rng(0)
    rows = [f"one,{ids[concept]}" for concept in random.choice(len(ids), 100, replace=False)]
    rows += [
        f"p{n // 20},{ids[concept]}" for n, concept in enumerate(random.integers(len(ids), size=COHORT * 20))
    ]
    content = "\n".join(["person,concept", *rows]).encode()
    site.finish(site.call("POST", "ontologies/wordnet/imports/", files=[("simulated.csv", content)]))
    site.settle()


def main() -> None:
    data = Path(os.environ["OBUM_SAMPLE_DATA"]) / "ontologies"
    with tempfile.TemporaryDirectory() as folder, Site(folder).serving("--no-demo") as site:
        site.add_ontology("warm-up.csv", b"id,parent\na,\nb,a\n")
        for slug, name in [("hp", "hp.obo"), ("wordnet", "wordnet-nouns.tsv")]:
            start = time.perf_counter()
            site.add_ontology(name, (data / name).read_bytes(), slug)
            site.call("GET", f"ontologies/{slug}/explore/")
            print(f"{name} from upload to the first picture: {time.perf_counter() - start:.1f} s")
        add_simulated_people(site, (data / "wordnet-nouns.tsv").read_bytes())

        subjects = {"a person with 100 sources": "person=one", f"a cohort of {COHORT:,}": "cohort=everyone"}
        moves = [f"k={0.5 + move / 50}&c={1.1 + move / 500}" for move in range(MOVES + 1)]
        time_calls(site, "Baseline: a call that computes nothing", ["ontologies/wordnet/"] * MOVES)
        time_calls(
            site, "Profile call, new k and c", [f"ontologies/wordnet/profile/?person=one&{m}" for m in moves]
        )
        views = {
            **subjects,
            "the person, with maxP": "person=one&max_p=3",
            "the person's difference view": "person=one&compare=saved",
        }
        for who, query in views.items():
            time_calls(
                site, f"Explore's answer, {who}", [f"ontologies/wordnet/explore/?{query}&{m}" for m in moves]
            )
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium())
            page = browser.new_page(viewport={"width": 1440, "height": 900}, base_url=site.url)
            site.sign_in(page)
            for chart in ("icicle", "sunburst", "tree"):
                time_slider(page, f"Slider to painted {chart}, the person", f"person=one&chart={chart}")
            time_slider(page, "Slider to painted icicle, the cohort", "cohort=everyone")


if __name__ == "__main__":
    main()
