import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files.base import ContentFile

from core.jobs import run_here
from propagation.imports import add_items
from recommender.library.importing import start_documents

ITEMS = [
    (
        "alba",
        "alba",
        "Barbera from Alba",
        "Cherries and oak, aged in the cellar.",
        "https://wine.example/alba",
    ),
    ("barolo", "nebbiolo", "Barolo", "Tar and roses. Long ageing in oak.", "https://wine.example/barolo/"),
    ("oak", "white", "Oak in white wine", "What a barrel adds to a rosé.", "https://wine.example/p?id=3"),
    ("stout", "stout", "Imperial stout", "Roasted barley, with a hint of oak.", "https://beer.example/stout"),
    ("glass", "", "Choosing a glass", "Roses and tar show best in a wide bowl.", ""),
]


@pytest.fixture
def stocked(ontology):
    add_items(
        ontology, [dict(zip(("item", "concept", "title", "text", "url"), row, strict=True)) for row in ITEMS]
    )
    return ontology


@pytest.fixture
def drop(ontology):
    """Imports files, given by name, and returns the report."""

    def run(files, start=start_documents, **options):
        uploads = [
            ContentFile(data.encode() if isinstance(data, str) else data, name)
            for name, data in files.items()
        ]
        return run_here(start(ontology, uploads, queue=False, **options), quiet=True).result

    return run


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        path, _, query = self.path.partition("?")
        self.send_response({"/go": 302, "/loop": 302, "/missing": 404}.get(path, 200))
        self.send_header("Location", query if path == "/go" else "/loop")
        self.send_header("Content-Type", "text/html")
        if path == "/cut":
            self.send_header("Content-Length", "5000")
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(b"<title>Cask notes</title><p>On cellar work.</p>")
            for _ in range({"/large": 1, "/slow": 100}.get(path, 0)):
                self.wfile.write(b"x" * (20_000 if path == "/large" else 1))
                time.sleep(0.03)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """Starts a web server on loopback, which notes the paths that it is `asked` for."""
    servers = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Pages)
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
