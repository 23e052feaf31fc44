"""A real browser on every page of a fully used site."""

import time
from contextlib import contextmanager
from pathlib import Path

from tests.every_feature import InProcess
from tests.routes.addresses import pages

POSTS_THAT_ONLY_SHOW = ("/tree/", "/preview/", "/impact/", "/recommendations/", "/state/", "/consent/")
MOST_CONTROLS = 30


class Visitor:
    """Stays on each page, changes nothing, and reaches no other host."""

    def __init__(self, page, site):
        self.page, self.site, self.address, self.waiting = page, site, None, set()
        page.add_init_script(path=Path(__file__).with_name("poking.js"))
        page.route(lambda url: not url.startswith(f"{site}/static/"), self._decide)
        page.on("request", lambda request: self.waiting.add(request))
        for event in "requestfinished", "requestfailed":
            page.on(event, lambda request: self.waiting.discard(request))
        page.on(
            "dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss()
        )

    def _decide(self, route):
        request = route.request
        if request.is_navigation_request():
            is_wanted, self.address = self.address is not None, None
        else:
            is_wanted = request.method == "GET" or request.url.endswith(POSTS_THAT_ONLY_SHOW)
        if is_wanted and request.url.startswith(self.site):
            route.continue_()
        else:
            route.fulfill(status=204)

    def open(self, address):
        self.address = address
        self.page.goto(self.site + address)
        self.settle(150)

    def settle(self, milliseconds=20):
        self.page.wait_for_timeout(milliseconds)
        deadline = time.monotonic() + 10
        while self.waiting and time.monotonic() < deadline:
            self.page.wait_for_timeout(40)
        self.waiting.clear()

    def poke(self):
        self.page.evaluate("hoverOverCharts()")
        for _ in range(MOST_CONTROLS):
            if not self.page.evaluate("workAControl()"):
                break
            self.settle()
        self.page.evaluate("hoverOverCharts()")
        if self.page.evaluate("typeInPickers()"):
            self.settle(400)
        return self.page.evaluate("[[...injected], hoverLabels]")


@contextmanager
def visiting(browser, site, made):
    """A visitor who is both admin and participant, and the address of each whole page that they can open."""
    admin = InProcess().admin()
    admin.expect("GET", made.links["join"])
    answers = {address: admin.ask("GET", address) for address in pages(made)}
    whole = [address for address, (status, _, html) in answers.items() if status == 200 and b"<html" in html]
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        cookies = admin.client.cookies.items()
        context.add_cookies([{"name": name, "value": c.value, "url": site} for name, c in cookies])
        yield Visitor(context.new_page(), site), whole
