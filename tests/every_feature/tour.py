"""Takes the steps, and keeps what they made."""

import csv
import inspect
import io
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.every_feature.steps import ON_REQUEST, STEPS


@dataclass
class Made:
    slug: str
    person: str = ""  # the id of the one who took part in everything that takes a known person
    email: str = ""  # theirs
    respondent: str = ""  # the id of the person whom a questionnaire made
    secret: str = ""  # which that person's browser holds
    concept: str = ""
    item: str = ""
    cohort: str = ""
    context: str = ""
    ids: dict = field(default_factory=dict)  # numbers by what they number: context, import, trial, …
    links: dict = field(default_factory=dict)  # join, home, go, questionnaire
    jobs: dict = field(default_factory=dict)  # job ids by step
    results: dict = field(default_factory=dict)  # their results by step


class _Paper(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(self.server.page(self.path.strip("/")))

    def log_message(self, *_):
        pass


class Tour:
    """`decorate` is applied to every text that a user supplies, and must keep different texts apart."""

    def __init__(self, transport, decorate=str, *, slug=None, reasoner=False, erase=False):
        self.transport, self.text = transport, decorate
        self.made = Made(slug or f"tour-{uuid.uuid4().hex[:8]}")
        wanted = {"reasoner": reasoner, "erase": erase}
        self.steps = [name for name in STEPS if name not in ON_REQUEST or wanted[name]]
        self.admin, self.participant = transport.admin(), transport.browser()
        self._under_way = None

    def __enter__(self):
        """Starts the one web server that the site is allowed to fetch from."""
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Paper)
        self.server.page, self.host = self.web_page, f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def start(self, name):
        """Takes a step as far as its job, and returns the job's id. Without a job it is taken in full."""
        with self.transport.around():
            step = STEPS[name](self)
            job = next(step, None) if inspect.isgenerator(step) else None
        if job is not None:
            self.made.jobs[name], self._under_way = job, (name, step)
        return job

    def finish(self):
        """Waits for the job of the step that was started last, and takes the rest of the step."""
        if self._under_way:
            (name, step), self._under_way = self._under_way, None
            job = self.wait(self.made.jobs[name])
            assert job["state"] == "done", f"{name}: {job['state']}: {job['error']}"
            self.made.results[name] = job["result"]
            with self.transport.around():
                assert next(step, None) is None

    def wait(self, job_id):
        """The job as the API shows it, once it has ended in whatever way."""

        def finished():
            job = self.admin.expect("GET", f"/api/v1/jobs/{job_id}/").json()
            return job["finished"] and job

        return self.transport.wait(finished)

    def run(self, steps=None):
        for name in self.steps if steps is None else steps:
            self.start(name)
            self.finish()
        return self.made

    def api(self, method, path, *body, **options):
        """A call below the ontology's address, as admin."""
        address = f"/api/v1/ontologies/{self.made.slug}/{path}"
        return self.admin.expect(method, address, *body, **options).json()

    def page(self, path, **options):
        return self.admin.expect("POST", f"/o/{self.made.slug}/{path}", **options)

    def own(self, method, path, *body, **options):
        """A call by the participant's pages."""
        address = f"{self.made.links['home']}data/{path}"
        return self.participant.expect(method, address, *body, **options).json()

    def table(self, name, header, rows):
        """A CSV file's name and content."""
        content = io.StringIO()
        csv.writer(content).writerows([header, *rows])
        return f"{self.text(name)}.csv", content.getvalue().encode()

    def web_page(self, name):
        from html import escape

        title, body = escape(self.text(f"Notes on {name}")), escape(self.text(f"Cellar work for {name}"))
        return f"<html><title>{title}</title><body><p>{body}</p></body></html>".encode()


def use_every_feature(transport, decorate=str, **options):
    with Tour(transport, decorate, **options) as tour:
        return tour.run()
