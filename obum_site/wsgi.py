"""The web application."""

import os
from importlib import import_module

from obum_site.loading import loading_for_good

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "obum_site.settings")

with loading_for_good():
    from django.core.wsgi import get_wsgi_application

    application = get_wsgi_application()
    import_module("obum_site.urls")

import_module("obum_site.warming").start_warming()
