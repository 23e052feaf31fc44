"""What every process installs at its start, so that it copes with load and outages."""

from django.db.backends.signals import connection_created

import core.health.models  # noqa: F401  (registers its table)
from core import turns

connection_created.connect(turns.install)
