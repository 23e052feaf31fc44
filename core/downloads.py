"""Answers that the browser saves as files."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from core import audit
from core.tables import write_table


def download(content: bytes, file_name: str, media_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=file_name)
    return HttpResponse(content, content_type=media_type, headers={"Content-Disposition": disposition})


def csv_download(name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> HttpResponse:
    return download(write_table(header, rows, "csv"), f"{name}.csv", "text/csv; charset=utf-8")


def audited(response: HttpResponse, what: str, ontology: audit.Audited) -> HttpResponse:
    """For a download that tells about individual people. `what` names none of them."""
    audit.record(audit.Action.DOWNLOAD, f"Downloaded {what}.", user=audit.actor(), ontology=ontology)
    return response
