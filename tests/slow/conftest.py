import shutil
import subprocess
import sys

import pytest

from tests.slow.browser import launch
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


@pytest.fixture(params=["chromium", "firefox"])
def visit(request, program, serve):
    """Opens the playground of a new server. A script's error, or a request elsewhere, fails."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, problems = launch(playwright, request.param, program).new_page(), []
        page.on("pageerror", lambda error: problems.append(error))

        def visit(engine, **settings):
            server = serve(engine, **settings)
            own = (server.url, "blob:", "data:")
            page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            page.goto(server.url)
            page.wait_for_selector("#spoken li, #error:visible")
            return page

        yield visit
        assert not problems
