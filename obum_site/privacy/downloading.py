"""A person's data as one ZIP file of CSV tables."""

import io
import zipfile

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone

from core import audit
from core.access import Account
from core.downloads import download
from core.tables import write_table
from ontology_admin.models import Ontology

from .holdings import SECTIONS, Holder


def archive_of(ontology: Ontology, ident: str, user: Account | None, *, by_themselves: bool = False) -> bytes:
    held, content, listed = Holder(ontology, ident), io.BytesIO(), []
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, section in SECTIONS.items():
            if records := list(section.records(held)):
                header = list(dict.fromkeys(*record for record in records))
                rows = ([record.get(column) for column in header] for record in records)
                archive.writestr(f"{name}.csv", write_table(header, rows))
                listed.append({"file": f"{name}.csv", "title": section.title, "rows": len(records)})
        facts = {"ontology": ontology, "ident": ident, "files": listed, "time": timezone.now()}
        archive.writestr("README.txt", render_to_string("privacy/readme.txt", facts))
    detail = "Downloaded one person's data" + (", at their own request" if by_themselves else "")
    audit.record(audit.Action.DOWNLOAD, detail, user=None if by_themselves else user, ontology=ontology)
    return content.getvalue()


def as_download(archive: bytes, name: str) -> HttpResponse:
    response = download(archive, f"{name}.zip", "application/zip")
    response["Cache-Control"] = "no-store"
    return response
