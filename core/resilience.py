"""What every process installs at its start, so that it copes with load and outages."""

import logging

from django.db.backends.signals import connection_created

import core.health.models  # noqa: F401  (registers its table)
from core import turns
from core.health.outages import shorten_outages

connection_created.connect(turns.install)
for handler in logging.getLogger().handlers:
    handler.addFilter(shorten_outages)
