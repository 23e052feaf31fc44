import bz2
import gzip
import io
import lzma
import shutil
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import limits
from recommender.documents import Document, Unreadable, read_documents
from recommender.documents.addresses import normal_address
from tests.conftest import missing
from tests.library.samples import pdf, squid, zipped

BIBTEX = r"""
@string{t = "Yeast in {B}ars"}
@Article{one, Title = {Gr{\"u}ner \& \emph{other} wines: 50% caf\'e, $\alpha$ acids --- {DNA}},
  author = {Cellar, A. and {Wine and Beer Society} and Fran\c{c}ois, B. and others},
  year = 1999, doi = {https://doi.org/10.1000/AB\_1},
  abstract = "Costs $5 or $6, in \textbf{two {big} parts}."}
@misc{broken, title = {Never closed,
@misc{one, title = t, date = {2020-03-01}, eprint = {2003.00001}, archivePrefix = {arXiv}}
@misc{untitled, year = 2001}
"""


def read(name, data):
    return list(read_documents(name, data.encode() if isinstance(data, str) else data))


def test_bibtex_is_read_past_a_broken_entry():
    first, second, *unreadable = read("refs.bib", BIBTEX.replace("A. and", "A.\xa0and"))
    assert first.title == "Grüner & other wines: 50% café, α acids — DNA"
    assert first.authors == "A. Cellar; Wine and Beer Society; B. François"
    assert (first.year, first.doi, first.url) == (1999, "10.1000/ab_1", "https://doi.org/10.1000/ab_1")
    assert first.text == "Costs $5 or $6, in two big parts."
    assert (second.title, second.year, second.url) == (
        "Yeast in Bars",
        2020,
        "https://arxiv.org/abs/2003.00001",
    )
    assert {each.source for each in unreadable} == {"refs.bib, line 7", "refs.bib, line 9"}


def test_html_gives_its_citation_tags_and_only_what_is_read():
    page = """<!doctype html><meta charset="windows-1252"><title>Site</title>
    <meta name="citation_title" content="Rosé"><meta name="citation_date" content="2019/02/01">
    <nav>Menu</nav><script>hidden()</script><p>Pale <b>and</b>
    dry.<!-- note --></p><table><tr><td>one</td><td>two</td></tr></table>"""
    (found,) = read("download", page.encode("cp1252"))
    assert (found.title, found.year, found.text) == ("Rosé", 2019, "Pale and dry.\n\none two")


def test_a_pdf_is_titled_by_its_largest_type():
    (found,) = read("paper.pdf", pdf(body="See doi:10.1000/xyz."))
    assert (found.title, found.seen_doi, found.doi) == ("Notes on cellar work", "10.1000/xyz", "")


def test_postscript_is_read_within_limits(tmp_path, monkeypatch):
    if not shutil.which("gs"):
        missing("Ghostscript is not installed")
    page = "/Helvetica findfont 12 scalefont setfont 72 700 moveto (Malt and hops) show showpage"
    assert read("a.ps.gz", gzip.compress(f"%!PS\n{page}".encode()))[0].text == "Malt and hops"
    (tmp_path / "note").write_text("ours")
    assert "other files" in read("a.ps", f"%!PS\n({tmp_path}/note) (r) file {page}")[0].reason
    monkeypatch.setattr(limits, "CONVERTER_SECONDS", 1)
    assert "more than 1 seconds" in read("a.ps", "%!PS\n{} loop")[0].reason


def test_postscript_without_ghostscript_says_so(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs Ghostscript" in read("a.ps", "%!PS\n")[0].reason


def tarred(data):
    content, member = io.BytesIO(), tarfile.TarInfo("note.txt")
    member.size = len(data)
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def from_a_mac(data):
    return zipped({"d/note.txt": data, "__MACOSX/d/._note.txt": b"\0", "d/.DS_Store": b"\0"})


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, tarred, from_a_mac])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_is_saved(pack, encoding):
    (found,) = read("note", pack("# Crème brûlée\r\n\r\nCream and sugar.\r\n".encode(encoding)))
    assert (found.title, found.text) == ("Crème brûlée", "# Crème brûlée\n\nCream and sugar.")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b" \n", "empty"),
        ("a.pdf", pdf()[:60], "damaged"),
        ("a.pdf", pdf("", ""), "no text"),
        ("a.pdf", b"<html>Sign in</html>", "holds something else"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a PDF"),
        ("a.docx", zipped({"word/document.xml": "<w>text</w>"}), "not a PDF"),
        ("a.gz", gzip.compress(b"text" * 99)[:-12], "damaged"),
        ("a.zip", zipped({"a.txt": "text"})[:40], "damaged"),
        ("a.gz", gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"text")))), "times over"),
        ("a.csv", b"item,title\n1,One", "Data page"),
        ("a.bib", b"Nothing here", "no BibTeX entry"),
        ("access.log", squid("p1", "http://wine.example/"), "access log"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unreadable_file_comes_with_its_cause(name, data, cause):
    (found,) = read(name, data)
    assert cause in found.reason


def test_an_archive_is_limited_as_a_whole(monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1500)
    monkeypatch.setattr(limits, "PACKING_RATIO", 1)
    first, rest = read("a.zip", zipped({f"{number}.txt": "word " * 200 for number in range(5)}))
    assert isinstance(first, Document)
    assert (rest.source, "unpacks to more" in rest.reason) == ("a.zip", True)


@settings(max_examples=120)
@given(
    st.sampled_from(["a.bib", "a.html", "a"]),
    st.sampled_from(
        [b"", b"@misc{k, title={", b"@misc{k, title={T}, author={", b"<p>", b"PK\x03\x04", b"\x1f\x8b"]
    ),
    st.binary(max_size=30) | st.text("\\{}$,@=\"' and<>", max_size=30).map(str.encode),
)
def test_any_bytes_give_documents_or_causes(name, start, rest):
    found = read(name, start + rest + b"}}")
    assert found
    assert all(isinstance(each, Unreadable) or (each.title and "\0" not in each.text) for each in found)


def test_spellings_of_an_address_agree_and_others_differ():
    groups = [
        ["http://WWW.Wine.example:80/a%20b/index.html#top", "https://wine.example/a b?utm_source=x"],
        ["wine.example/p?b=2&a=1", "https://wine.example/p/?a=1&b=2"],
        ["https://wine.example/p?a=2&b=2"],
        ["https://wine.example:8080/p?a=2&b=2"],
        ["https://arxiv.org/pdf/cs/9301101v2.pdf", "arXiv:cs/9301101", "http://arxiv.org/abs/cs/9301101"],
        ["https://dx.doi.org/10.1000/AB%2F1", "doi:10.1000/ab/1"],
    ]
    normal = [{normal_address(url) for url in group} for group in groups]
    assert [len(group) for group in normal] == [1] * len(set().union(*normal))
