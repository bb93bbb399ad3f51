import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright

import likewise
from tests.server import browsers
from tests.server.servers import serving


@pytest.fixture(scope="package")
def launch():
    with sync_playwright() as playwright:
        yield cache(lambda name: getattr(browsers, name)(playwright))


@pytest.fixture
def page(launch, request):
    """In Chromium, unless it is given another browser's name."""
    browser, errors = launch(getattr(request, "param", "chromium")), []
    with browser.new_context(viewport=browsers.LAPTOP, ignore_https_errors=True) as context:
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        yield context.new_page()
    assert errors == []


@pytest.fixture
def collection(library, tmp_path):
    """A copy of the module's `library`."""
    with likewise.open(shutil.copytree(library, tmp_path / "copy")) as copy:
        yield copy


@pytest.fixture
def url(collection):
    with serving(collection) as address:
        yield address
