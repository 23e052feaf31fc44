"""The web application."""

import os
from threading import Thread

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "obum_site.settings")
application = get_wsgi_application()


def _warm_up() -> None:
    """Load the compiled engine now, so that no request waits for it."""
    from propagation.engine import warm_up

    warm_up()


Thread(target=_warm_up, daemon=True).start()
