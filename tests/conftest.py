import json
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and "GENLAB_SLOW" not in os.environ:
        pytest.skip("set GENLAB_SLOW=1 to start servers and browsers, and to kill workers")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a test must not go missing unnoticed."""
    report = yield
    if (
        report.skipped
        and "GENLAB_SKIP_ONLY_GPU" in os.environ
        and "no GPU" not in str(report.longrepr)
    ):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def corpora():
    """The folder of real books, sentence pairs and MIDI files."""
    if "GENLAB_CORPORA" not in os.environ:
        pytest.skip("set GENLAB_CORPORA to a folder of real books")
    return Path(os.environ["GENLAB_CORPORA"]).resolve()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test writes to the real models folder."""
    monkeypatch.setenv("GENLAB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("GENLAB_SHARED", raising=False)
    return tmp_path / "home"


@pytest.fixture
def command(capsys):
    """Runs a genlab command with --json, and returns what it printed."""
    from genlab.cli import main

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a genlab command that must fail, and returns its one line."""
    from genlab.cli import main

    def run(*arguments):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        printed = capsys.readouterr()
        assert status != 0
        assert printed.out == ""
        [line] = printed.err.splitlines()
        return line

    return run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A small model of the bundled story. Tests that change it use `run`."""
    from tests.helpers import STORY, train

    return train(STORY, tmp_path_factory.mktemp("trained") / "story", steps=120)


@pytest.fixture
def run(trained, home):
    import shutil

    from genlab.runs.run import Run

    return Run(Path(shutil.copytree(trained.folder, home / "story")))


@pytest.fixture(params=["default", "translator", "textbook"])
def gpt(request):
    """A small random model of each design."""
    from genlab.model.config import ModelConfig
    from genlab.training.config import PRESETS
    from tests.helpers import randomised

    design = {
        "default": {},
        "translator": {"source_vocab_size": 7, "pointer": False},
        "textbook": PRESETS["textbook"],
    }[request.param]
    size = {"vocab_size": 20, "layers": 2, "width": 16, "heads": 2, "context": 12}
    return randomised(ModelConfig(**design | size))
