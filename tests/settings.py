"""The site's settings, with a scratch data folder and a queue that nobody reads."""

import atexit
import os
import shutil
import tempfile

os.environ["OBUM_DATA_DIR"] = tempfile.mkdtemp(prefix="obum-test-")
atexit.register(shutil.rmtree, os.environ["OBUM_DATA_DIR"], ignore_errors=True)

from obum_site.settings import *  # noqa: E402, F403
from obum_site.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

CELERY_BROKER_URL = "memory://"
MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MIDDLEWARE.remove("whitenoise.middleware.WhiteNoiseMiddleware")  # it would scan all files for each client
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}  # a file, so threads can share it
