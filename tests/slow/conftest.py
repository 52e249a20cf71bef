import shutil
import subprocess
import sys

import pytest

from tests.support import BIN, CACHE


@pytest.fixture(scope="session")
def program():
    def find(*names):
        found = next(filter(None, map(shutil.which, names)), None)
        assert found, f"These tests need {names[0]}. ARCHITECTURE.md lists what to install."
        return found

    return find


@pytest.fixture(scope="session")
def environment():
    """A Python of its own for a heavy client, kept between runs."""

    def make(name, *requirements):
        folder = CACHE / "clients" / name
        subprocess.run(
            [BIN / "uv", "-q", "venv", "--allow-existing", "-p", sys.executable, folder], check=True
        )
        subprocess.run(
            [BIN / "uv", "-q", "pip", "install", "-p", folder, *requirements], check=True
        )
        return folder / "bin" / "python"

    return make
