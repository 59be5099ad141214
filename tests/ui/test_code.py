import pytest

from genlab.common.folders import DEMOS
from genlab.export.sharing import export_run
from genlab.runs.run import Run
from genlab.ui.components.code import snippet


@pytest.mark.parametrize("demo", ["word-100", "translation", "music"])
def test_the_snippet_opens_the_download(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run = Run(DEMOS / demo)
    (tmp_path / "it's.genlab").write_bytes(export_run(run))
    exec(snippet(run.info().kind, "it's.genlab"), {})
    assert capsys.readouterr().out.strip() or (tmp_path / "tune.mid").read_bytes()[:4] == b"MThd"
