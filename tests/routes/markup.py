"""Text that becomes an <s> element wherever it is not escaped. Plotly draws that tag too, and we never do."""

import lxml.html

MARKUP = "<s></script></title></textarea>\"'><s>"


def laden(text):
    return MARKUP + text


def injected(html):
    """Where in a page or fragment such elements stand."""
    page = lxml.html.document_fromstring(html or b"<p>")
    return [lxml.html.tostring(found.getparent(), encoding=str)[:200] for found in page.iter("s")][:3]
