import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import serving

PATIENCE = 90_000  # milliseconds


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    """One shared server, in which each test is a new visitor with an empty workspace."""
    with serving(tmp_path_factory.mktemp("served"), "--shared") as (url, _):
        yield url


@pytest.fixture
def page(browser, url):
    with browser.new_context(base_url=url, viewport={"width": 1300, "height": 1000}) as context:
        context.set_default_timeout(PATIENCE)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith((url, "blob:", "data:")) or faults.append(r))
        yield page
        assert not faults
        assert not page.get_by_test_id("stException").count()
