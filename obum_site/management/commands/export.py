import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, cast

from django.core.files.storage import default_storage
from django.core.management import BaseCommand
from rest_framework.serializers import BooleanField, ValidationError

from core.errors import InputError
from core.jobs import run_here
from obum_site.exports import keeping
from obum_site.exports.formats import FORMATS, about_text
from obum_site.exports.jobs import start_export
from obum_site.exports.serializers import ExportRequestSerializer, read_request
from obum_site.exports.tables import KINDS
from obum_site.models import Export
from ontology_admin.access import ontology_named

OPTIONS = {
    name: field for name, field in ExportRequestSerializer().fields.items() if name not in ("kind", "format")
}
BY_EXTENSION = {f".{each.extension}": name for name, each in FORMATS.items()}


class Command(BaseCommand):
    help = "Export people's data or results to FILE, and what it was made with to FILE.about.json."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("kind", metavar="KIND", choices=KINDS, help=", ".join(KINDS))
        parser.add_argument("file", metavar="FILE", type=Path, help=f"ends in {', '.join(BY_EXTENSION)}")
        for name, field in OPTIONS.items():
            action = "store_true" if isinstance(field, BooleanField) else "store"
            parser.add_argument(f"--{name}", action=action, help=str(field.help_text))

    def handle(self, *, slug: str, kind: str, file: Path, **given: Any) -> None:
        if file.suffix.lower() not in BY_EXTENSION:
            raise InputError(f"The name {file.name} gives no format. End it in {', '.join(BY_EXTENSION)}.")
        if not file.parent.is_dir():
            raise InputError(f"There is no folder {file.parent}.")
        options = {name: given[name] for name in OPTIONS if given[name] is not None}
        try:
            request = read_request({"kind": kind, "format": BY_EXTENSION[file.suffix.lower()], **options})
        except ValidationError as error:
            name, problems = next(iter(cast("dict[str, list[str]]", error.detail).items()))
            raise InputError(f"--{name}: {problems[0]}") from None
        export = start_export(ontology_named(slug), *request, queue=False)
        try:
            assert export.job
            run_here(export.job)
            export.refresh_from_db()
            _copy(export, file)
        finally:
            keeping.delete(Export.objects.filter(pk=export.pk))
        self.stderr.write(f"Wrote {export.about['rows']:,} rows to {file}.", style_func=str)


def _copy(export: Export, file: Path) -> None:
    """An earlier file of that name stays whole until the new one is."""
    partial = file.with_name(f"{file.name}.part")
    try:
        partial.touch(0o600)
        with default_storage.open(export.file) as content, partial.open("wb") as output:
            shutil.copyfileobj(content, output)
        partial.replace(file)
        file.with_name(f"{file.name}.about.json").write_bytes(about_text(export.about))
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(f"{file} cannot be written: {error.strerror}.") from error
