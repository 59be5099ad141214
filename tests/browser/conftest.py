import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from genlab.workspace.host import Caps
from genlab.workspace.queue import JobQueue
from genlab.workspace.workspace import Workspace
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


def pytest_itemcollected(item):
    item.add_marker("slow")


def pytest_generate_tests(metafunc):
    """The races are run with fastReruns on too, since Streamlit Community Cloud forces it."""
    if metafunc.module.__name__.endswith("test_races"):
        metafunc.parametrize("fast_reruns", [False, True], indirect=True, scope="package")


@pytest.fixture(scope="package")
def fast_reruns(request):
    return getattr(request, "param", False)


@pytest.fixture(scope="package")
def served_home(tmp_path_factory, fast_reruns):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="package")
def url(browser, served_home, fast_reruns):
    """One shared server, in which each test is a new visitor with an empty workspace."""
    with serving(served_home, "--shared", STREAMLIT_RUNNER_FAST_RERUNS=str(fast_reruns)) as (
        url,
        _,
    ):
        yield url


@pytest.fixture
def page(browser, url):
    """A page that asks for reduced motion, so that no test waits for live writing unawares."""
    size = {"width": 1300, "height": 1000}
    with browser.new_context(base_url=url, viewport=size, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith((url, "blob:", "data:")) or faults.append(r))
        yield page
        assert not faults
        assert not page.get_by_test_id("stException").all_inner_texts()


@pytest.fixture
def space(page, url, served_home, monkeypatch):
    """The workspace of the page's visitor. Only the server starts workers."""
    monkeypatch.setattr(JobQueue, "wake_worker", lambda _: None)
    token = secrets.token_hex(16)
    page.context.add_cookies([{"name": "genlab_visitor", "value": token, "url": url}])
    space = Workspace.for_visitor(token, JobQueue(served_home), Caps())
    yield space
    for saved in space.busy():  # or the next test would wait behind them
        space.queue.stop(saved.run)
