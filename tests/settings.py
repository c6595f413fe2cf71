"""The product's settings, on a data folder that belongs to this test process."""

import atexit
import os
import shutil
import tempfile

os.environ["TRIDENT_HOME"] = tempfile.mkdtemp(prefix="trident-test-")
atexit.register(shutil.rmtree, os.environ["TRIDENT_HOME"], ignore_errors=True)

from trident.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
