import pytest

from genlab.common.folders import DEMOS
from tests.helpers import QUICK, STORY_FILE


def test_a_sweep_becomes_one_page(command, refusal, tmp_path):
    sweep, page = tmp_path / "sweep", tmp_path / "new" / "page.html"
    command("sweep", STORY_FILE, "--sizes", "50,20", "--repeats", 2, "--out", sweep, *QUICK)
    assert command("export", sweep, "--format", "html", "--out", page) == {"file": str(page)}
    html = page.read_text("utf-8")
    assert html.count('"label"') == 2
    assert html.index('"label": "20 words"') < html.index('"label": "50 words"')
    assert "exists already" in refusal("export", sweep, "--format", "html", "--out", page)
    assert "is a sweep" in refusal("export", sweep, "--out", tmp_path / "sweep.genlab")


@pytest.mark.parametrize("form", ["html", "transformers"])
def test_what_cannot_be_exported_leaves_nothing(refusal, tmp_path, form):
    out = "--format", form, "--out", tmp_path / "out"
    assert "music model" in refusal("export", DEMOS / "music", *out)
    assert "--with-text" in refusal("export", DEMOS / "word-30", "--with-text", *out)
    assert "nowhere" in refusal("export", tmp_path / "nowhere", *out)
    assert not list(tmp_path.iterdir())
