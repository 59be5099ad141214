import io
import json
import zipfile

import pytest

import genlab
from genlab import GenlabError
from genlab.export.sharing import export_run
from genlab.kinds import open_model
from genlab.runs.archive import import_run


def repack(run, changes):
    with zipfile.ZipFile(io.BytesIO(export_run(run))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in members.items():
            if data is not None:
                archive.writestr(name, data)
    return stream.getvalue()


@pytest.mark.parametrize("with_text", [False, True])
def test_a_run_travels_with_the_same_predictions(trained, tmp_path, with_text):
    data = export_run(trained, with_text=with_text)
    copy = import_run("x.genlab", data, tmp_path / "copy", open_model)
    here, there = (genlab.load(run.folder).generate(seed=1).ids for run in (trained, copy))
    assert here == there
    assert copy.has_text() == with_text


def test_an_import_writes_only_its_own_files(trained, tmp_path):
    strays = {"../escaped": b"x", str(tmp_path / "absolute"): b"x", "code.py": b"x"}
    import_run("x.genlab", repack(trained, strays), tmp_path / "in" / "copy", open_model)
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {
        "run.json",
        "vocabulary.json",
        "model.safetensors",
        "progress.json",
        "fingerprints.bin",
    }


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"run.json": json.dumps({"format": 5})}, r"newer format \(5\)"),
        ({"run.json": "[]"}, "run.json is damaged"),
        ({"run.json": None}, "is not a model"),
        ({"vocabulary.json": "{}"}, "do not match its vocabulary"),
        ({"model.safetensors": b"\x80\x04pickle"}, "model.safetensors is damaged"),
        ({"model.safetensors": None}, "no weights"),
        ({"text.txt": "another book"}, "text.txt is damaged"),
    ],
)
def test_a_bad_run_is_refused_by_name_and_leaves_nothing(trained, tmp_path, changes, cause):
    with pytest.raises(GenlabError, match=cause):
        import_run("x.genlab", repack(trained, changes), tmp_path / "copy", open_model)
    assert not list(tmp_path.iterdir())


def test_a_truncated_download(trained, tmp_path):
    with pytest.raises(GenlabError, match=r"x\.genlab is truncated"):
        import_run("x.genlab", export_run(trained)[:-500], tmp_path / "copy", open_model)
