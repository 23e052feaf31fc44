"""Machines that share a database must share the secret key and the stored files too.

Otherwise sign-ins, links and uploads would work on one and fail on the next, so such a machine is refused.
"""

import uuid

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from core.errors import InputError
from obum_site.deployment.models import Agreement

MARK_FILE = ".installation"
IF_MEANT = "If you changed it on purpose, run `obum prepare --adopt` here."


def require_agreement() -> None:
    """The first process to ask sets what the others must match."""
    if not _is_shareable():
        return
    if Agreement._meta.db_table not in connection.introspection.table_names():
        raise InputError("The database is new, or older than this release. Run `obum prepare` first.")
    with transaction.atomic():  # a second starter waits here until the mark is written
        own = {"key_digest": _key_digest(), "storage_mark": _stored_mark() or uuid.uuid4().hex}
        agreed, is_first = Agreement.objects.get_or_create(pk=1, defaults=own)
        if is_first and not _stored_mark():
            default_storage.delete(MARK_FILE)
            default_storage.save(MARK_FILE, ContentFile(agreed.storage_mark.encode()))
    if agreed.key_digest != own["key_digest"]:
        raise InputError(
            "This machine's secret key is not the one that the database is used with. "
            f"Give every machine the same OBUM_SECRET_KEY. {IF_MEANT}"
        )
    if agreed.storage_mark != _stored_mark():
        raise InputError(
            "This machine's storage folder is not the one that the database is used with. "
            f"Point OBUM_FILES_DIR on every machine at the same shared folder. {IF_MEANT}"
        )


def forget_agreement() -> None:
    Agreement.objects.all().delete()


def _is_shareable() -> bool:
    return connection.vendor != "sqlite"


def _key_digest() -> str:
    return salted_hmac("agreement", "", algorithm="sha256").hexdigest()


def _stored_mark() -> str:
    if not default_storage.exists(MARK_FILE):
        return ""
    with default_storage.open(MARK_FILE) as file:
        return str(file.read().decode())
