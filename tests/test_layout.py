"""A package imports only those before it in ORDER. docs/architecture.md gives the reasons."""

import ast
import subprocess
import sys

import pytest

from genlab.common.folders import PACKAGE

ORDER = [
    {"common", "supported", "tiny_gpt"},
    {"vocab"},
    {"corpus"},
    {"model"},
    {"scoring"},
    {"training"},
    {"runs"},
    {"writing"},
    {"book"},
    {"experiments", "translation", "music"},
    {"kinds"},
    {"export"},
    {"workspace"},
    {"ui"},
    {"api", "pretraining"},
    {"cli"},
    {"demos"},
]
RANK = {name: rank for rank, names in enumerate(ORDER) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("package", sorted({p.stem for p in PACKAGE.glob("[a-z]*")}))
def test_imports_point_one_way(package):
    for path in [*PACKAGE.glob(f"{package}.py"), *PACKAGE.glob(f"{package}/**/*.py")]:
        for library, *inside in imports(path):
            if library == "genlab" and inside[0] != package:
                assert RANK[inside[0]] < RANK[package], f"{path} imports {inside[0]}"
            if library == "streamlit":
                assert package == "ui" or path == PACKAGE / "cli" / "__init__.py", (
                    f"{path} imports Streamlit"
                )


def test_the_core_loads_no_file_reader_run_folder_or_api():
    core = "genlab.vocab, genlab.model.gpt, genlab.model.sampling, genlab.training.train"
    script = f"import sys, {core}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    packages = {name.split(".")[1] for name in loaded if name.startswith("genlab.")}
    assert {"vocab", "model", "training"} <= packages
    assert "corpus" not in packages
    assert not {f"genlab.common.{name}" for name in ("zips", "fetching", "files")} & {*loaded}
    assert max(RANK[name] for name in packages) == RANK["training"]
