import json
import shutil

import pytest
from rarewatch.tasks.dataset import REJECTED, Dataset
from rarewatch.tasks.ingest import ingest
from rarewatch.tasks.ingest.choices import Choices, apply_choices
from rarewatch.tasks.ingest.infer import infer_spec
from rarewatch.tasks.init import init
from rarewatch.tasks.reading import find_sources
from rarewatch.tasks.specs import built_in_names, built_in_path, read_spec
from rarewatch.tasks.workspace import Workspace


@pytest.fixture(scope="session")
def ingested(tmp_path_factory):
    """Ingest files, given as {path: content} or as paths, by a built-in spec or an inferred one. No DVC."""

    def run(files, name="own", **choices):
        workspace = Workspace(tmp_path_factory.mktemp("workspace"))
        raw = workspace.raw(name)
        raw.mkdir(parents=True)
        if isinstance(files, str | bytes):
            files = {"flows.csv": files}
        if isinstance(files, dict):
            for path, content in files.items():
                (raw / path).parent.mkdir(parents=True, exist_ok=True)
                (raw / path).write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            for path in files:
                shutil.copytree(path, raw / path.name, copy_function=shutil.copyfile) if path.is_dir() else shutil.copy(
                    path, raw
                )
        choices = Choices(**choices)
        if name in built_in_names():
            text, notes = built_in_path(name).read_text(), []
        else:
            text, notes = infer_spec(name, find_sources([raw]), choices)
        workspace.spec(name).parent.mkdir()
        workspace.spec(name).write_text(apply_choices(text, choices, workspace.spec(name))[1])
        ingest(workspace, name)
        dataset = Dataset(workspace, name)
        dataset.notes += notes
        dataset.rejected = [json.loads(line) for line in (dataset.folder / REJECTED).read_text().splitlines()]
        return dataset

    return run


@pytest.fixture
def workspace(tmp_path):
    """A real git and DVC workspace."""
    init(tmp_path / "workspace")
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def built_in():
    return {name: read_spec(built_in_path(name)) for name in built_in_names()}


@pytest.fixture(scope="session")
def rows_of(built_in):
    """CSV text in a built-in dataset's layout, from the cells that matter; all others are 0."""

    def write(name, *rows, columns=None, header=True):
        spec = built_in[name]
        names = columns or ([*spec.features, *filter(None, [spec.label.column])] if header else spec.headerless[0])
        lines = [names] * header + [[str(row.get(column.strip(), 0)) for column in names] for row in rows]
        return "".join(",".join(line) + "\n" for line in lines)

    return write


@pytest.fixture(scope="session")
def flows():
    """Forty clean rows of a user's own."""
    rows = [
        f"2024-03-{11 + row % 9} 10:{row:02}:00,{('tcp', 'udp', 'icmp')[row % 3]},{row * 7 % 11}.25,"
        f"{row * 977 % 3001},{'Port Scan' if row % 4 == 3 else 'normal'}\n"
        for row in range(40)
    ]
    return "start,proto,duration,bytes,class\n" + "".join(rows)
