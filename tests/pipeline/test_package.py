"""What is shipped, and how its parts may depend on each other."""

import ast
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from rarewatch.tasks.workspace import PACKAGE

LAYERS = ["cli", "flows", "tasks", "models"]
SOURCES = sorted(
    path
    for layer in LAYERS
    for path in (PACKAGE / layer).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The wheel of a checkout in which a run has chosen other datasets, unpacked."""
    folder = tmp_path_factory.mktemp("wheel")
    for layer in LAYERS:
        shutil.copytree(PACKAGE / layer, folder / "source" / layer)
    for path in PACKAGE.iterdir():
        if path.is_file():
            shutil.copy(path, folder / "source")
    params = folder / "source/params.yaml"
    params.write_text(params.read_text().replace("datasets: [demo]", "datasets: [mine]"))
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, folder / "source"]
    subprocess.run(build, check=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_every_source_file_and_one_top_level_package(installed):
    assert [path for path in SOURCES if not (installed / "rarewatch" / path.relative_to(PACKAGE)).exists()] == []
    assert [path.name for path in installed.iterdir() if not path.name.endswith(".dist-info")] == ["rarewatch"]


def test_the_wheel_starts_on_the_demo_and_an_edit_marks_only_the_stages_behind_it(installed, tmp_path, command):
    def fingerprints():
        command(tmp_path / "w", "rarewatch", "stage", "check", env={"PYTHONPATH": str(installed)})
        return {path.name: path.read_text() for path in (tmp_path / "w/data/code").iterdir()}

    command(tmp_path, "rarewatch", "init", "w", env={"PYTHONPATH": str(installed)})
    assert "datasets: [demo]" in (tmp_path / "w/params.yaml").read_text()
    before = fingerprints()
    for edited, stages in (
        ("models/losses.py", ["train"]),
        ("tasks/report/templates/extra.css", ["report"]),
        ("tasks/specs/demo.yaml", ["demo"]),
        ("tasks/specs/nsl-kdd.yaml", []),  # a workspace has its own copy
    ):
        with (installed / "rarewatch" / edited).open("a") as file:
            file.write("\n")
        after = fingerprints()
        assert [name for name in after if after[name] != before[name]] == stages
        before = after


def test_imports_run_one_way():
    wrong = []
    for path in (path for path in SOURCES if path.suffix == ".py"):
        layer = path.relative_to(PACKAGE).parts[0]
        forbidden = LAYERS[: LAYERS.index(layer)] + ([] if layer == "flows" else ["prefect", "prefect_ray", "ray"])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                inside = path.parents[node.level - 1].relative_to(PACKAGE).parts if node.level else ()
                names = [".".join([*inside, node.module or node.names[0].name])]
            else:
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            wrong += [f"{path} imports {name}" for name in names if name.split(".")[0] in forbidden]
    assert wrong == []


def test_help_loads_no_heavy_library(tmp_path, command):
    script = "import sys, rarewatch.cli.main; print(*sys.modules)"
    loaded = set(command(tmp_path, sys.executable, "-c", script).stdout.split())
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "pyarrow", "torch", "dvc", "prefect", "great_expectations"}
