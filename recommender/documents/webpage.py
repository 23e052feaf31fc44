"""HTML pages, with the citation tags that publishers put in them."""

from collections import defaultdict

import chardet
from lxml import etree, html

from core import limits
from core.errors import InputError
from recommender.documents.addresses import doi_in, is_web_address
from recommender.documents.document import Document, first_line, year_in

UNREAD = ("head", "script", "style", "noscript", "template", "svg", "nav", "footer", "aside", "select")
BLOCKS = ("p", "div", "li", "tr", "br", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "dt", "dd")


def read_html(name: str, data: bytes) -> Document:
    text = data.decode(chardet.detect(data)["encoding"] or "utf-8", errors="replace")
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        page = html.document_fromstring(text.encode(), parser)
    except etree.ParserError as error:
        raise InputError("The page has no text.") from error
    if any("Excessive depth" in entry.message for entry in parser.error_log):  # the parser stops there
        raise InputError(f"The page is nested past the limit of {limits.XML_NESTING:,}.")
    tags: dict[str, list[str]] = defaultdict(list)
    for meta in page.iter("meta"):
        if content := meta.get("content", "").strip():
            tags[(meta.get("name") or meta.get("property", "")).lower()].append(content)

    def stated(*names: str) -> list[str]:
        return next((tags[name] for name in names if tags[name]), [""])

    title = stated("citation_title", "dc.title", "og:title")[0] or page.findtext(".//title", "").strip()
    url = next(iter(page.xpath("//link[@rel='canonical']/@href")), "") or stated("og:url")[0]
    body = _visible_text(page) or stated("citation_abstract", "description")[0]
    if not first_line(body):
        raise InputError("The page has no text. If a script writes it, print the page to PDF and add that.")
    return Document(
        name,
        title or first_line(body),
        body,
        authors="; ".join(stated("citation_author", "dc.creator", "author")),
        year=year_in(
            stated("citation_publication_date", "citation_date", "dc.date", "article:published_time")[0]
        ),
        url=url if is_web_address(url) else "",
        doi=doi_in(stated("citation_doi", "dc.identifier")[0]),
    )


def _visible_text(page: html.HtmlElement) -> str:
    etree.strip_elements(page, etree.Comment, *UNREAD, with_tail=False)
    main = next(page.iter("main"), page)
    pieces = []
    for event, element in etree.iterwalk(main, events=("start", "end")):
        gap = "\0" if element.tag in BLOCKS else " " if element.tag in ("td", "th") else ""
        own = element.text if event == "start" else element.tail if element is not main else ""
        pieces += [gap, own or ""]
    paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(pieces).split("\0"))
    return "\n\n".join(filter(None, paragraphs))
