import io
import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command

from core.errors import InputError
from core.jobs import cancel_job
from propagation.imports import undo_import
from propagation.models import Batch, Tag
from recommender.library import add_document, search_items
from recommender.library.importing import start_documents
from tests.library.samples import pdf, zipped


def titles(ontology, query=""):
    return sorted(hit.item.title for hit in search_items(ontology, query).hits)


def test_a_batch_goes_on_past_unreadable_files_and_can_be_undone(ontology, drop, client_as):
    archive = zipped({"empty.txt": "", "again.html": "<p>MALT</p><p>and hops</p>", "b.txt": "Yeast"})
    report = drop({"a.txt": "Malt\nand hops", "bad.pdf": "no", "more.zip": archive}, concept="Stout")
    assert (report["added"], report["repeats"], report["unreadable"]) == (2, 1, 2)
    assert search_items(ontology, "", topic="beer").total == 2
    download = client_as("researcher").get(f"/o/wine/data/{report['import']}/rejected/")
    assert b"more.zip/empty.txt,The file is empty." in download.getvalue()
    assert not default_storage.listdir(f"{ontology.uid}/library")[0]

    assert drop({"copy.txt": "Yeast\n"})["repeats"] == 1
    undo_import(Batch.objects.get(pk=report["import"]))
    assert titles(ontology, "malt") == []
    assert drop({"a.txt": "Malt\nand hops"})["added"] == 1


def test_repeats_by_doi_and_url_fill_gaps_and_overwrite_nothing(stocked, drop):
    references = """@misc{cellar, title={Notes on Cellar Work}, doi={10.1000/c}}
    @misc{twice, title={Cellar work (preprint)}, url={http://dx.doi.org/10.1000/C}, year=2001}
    @misc{known, title={Barolo: a guide}, url={http://www.wine.example/barolo}}
    @misc{alba, title={Another work on the same page}, url={https://wine.example/barolo}}"""
    papers = {"c.pdf": pdf(body="doi:10.1000/c Racking."), "d.pdf": pdf("A reply in brief", "On 10.1000/c")}
    report = drop(papers | {"refs.bib": references})
    repeats = [(each["item"], each["by"]) for each in report["repeated_files"]]
    assert (repeats, report["added"]) == ([("cellar", "DOI"), ("barolo", "URL"), ("cellar", "DOI")], 3)
    (hit,) = search_items(stocked, "racking").hits
    assert (hit.item.title, hit.item.year) == ("Notes on Cellar Work", 2001)
    assert stocked.items.get(ident="alba").title == "Barbera from Alba"
    assert drop({"refs.bib": references})["added"] == 0


def test_entries_with_different_dois_are_different_works(ontology, drop):
    entries = ["@misc{e, title={Editorial}, year=2001, doi={10.1000/N}}".replace("N", n) for n in "123"]
    assert drop({"a.bib": "\n".join(entries[:2])})["added"] == 2
    assert drop({"b.bib": "\n".join(entries)})["added"] == 1
    assert ontology.items.count() == 3


def test_one_document_is_added_once_and_a_repeat_changes_no_tag(ontology):
    item = add_document(ontology, "a.txt", b"Malt and hops", concept="stout")
    assert add_document(ontology, "b.txt", b"Malt  and hops\r\n", concept="white") == item
    assert [hit.topics[0].concept for hit in search_items(ontology, "malt").hits] == ["stout"]
    for name, data in ("a.pdf", b"no"), ("a.zip", zipped({"a.txt": "one", "b.txt": "two"})):
        with pytest.raises(InputError, match=name):
            add_document(ontology, name, data)
    assert ontology.items.count() == Tag.objects.count() == 1


def test_a_cancelled_job_leaves_nothing(ontology):
    cancel_job(start_documents(ontology, [ContentFile(b"Malt", "a.txt")], queue=False))
    assert not ontology.batches.exists()
    assert not default_storage.listdir(f"{ontology.uid}/library")[0]


def test_the_api_checks_roles_and_the_page_shows_the_report(client_as, run_jobs):
    def post(client):
        files = [ContentFile(b"<b>Malt & hops", "a.txt"), ContentFile(b"", "empty.txt")]
        return client.post("/api/v1/ontologies/wine/library/documents/", {"file": files}, format="multipart")

    curator, researcher = client_as("curator"), client_as("researcher")
    assert [post(client).status_code for client in (client_as(None), curator)] == [404, 403]
    job = post(researcher).json()["job"]
    run_jobs()
    assert "The file is empty." in researcher.get(f"/o/wine/library/?job={job}").text
    assert "empty.txt" not in curator.get(f"/o/wine/library/?job={job}").text


def test_the_command_adds_a_folder_and_searches_it(ontology, tmp_path):
    def run(*arguments):
        call_command("library", "wine", *arguments, stdout=(out := io.StringIO()))
        return json.loads(out.getvalue())

    (tmp_path / "a.txt").write_text("Malt and hops")
    assert run("add", str(tmp_path), "--topic", "stout")["added"] == 1
    assert run("search", "hop", "--topic", "beer")["items"][0]["title"] == "Malt and hops"
