import os

import pytest


def need(found, what):
    """Skip a test that lacks something, except in CI, where nothing may go untested."""
    if not found:
        (pytest.fail if os.getenv("CI") else pytest.skip)(f"needs {what}")
    return found
