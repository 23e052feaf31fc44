"""Opens every page of an ontology whose every text is laden with HTML, and works its charts and controls."""

import pytest

from tests.every_feature import InProcess, use_every_feature
from tests.routes.markup import laden
from tests.routes.visitor import visiting


@pytest.mark.drill
def test_no_page_chart_or_picker_gains_an_element(live_server, transactional_db, browser):
    made, found, hover_labels = use_every_feature(InProcess(), laden), {}, 0
    with visiting(browser, live_server.url, made) as (visitor, addresses):
        whole = [address for address in addresses if "/admin/" not in address]
        for address in whole:
            visitor.open(address)
            found[address], labels = visitor.poke()
            hover_labels += labels
        visitor.open(f"/o/{made.slug}/explore/")
        unescaped = (
            "title => Plotly.newPlot(document.body.appendChild(document.createElement('div')), [], title)"
        )
        visitor.page.evaluate(
            f"async title => void await ({unescaped})(title)", {"title": {"text": laden("x")}}
        )
        assert visitor.page.evaluate("injected.size"), "an unescaped chart title would go unnoticed"
    print(f"{len(whole)} pages, {hover_labels} hover labels")
    assert not any(found.values()), str({address: places for address, places in found.items() if places})
    assert hover_labels > 20
