import pytest

from genlab import GenlabError
from genlab.common.files import write_new_file


def test_a_new_file_replaces_nothing(tmp_path):
    path = tmp_path / "new" / "report.html"
    write_new_file(path, b"first")
    for taken in (path, path.parent):
        with pytest.raises(GenlabError, match="exists already"):
            write_new_file(taken, b"second")
    assert path.read_bytes() == b"first"
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
