"""From saved predictions to reports/. Importing this loads no table library, so that `summary` answers at once."""

from typing import TypedDict

from ...errors import RarewatchError
from ..files import read_json
from ..params import Params
from ..workspace import Workspace

FORMAT = 1
SUMMARY = "summary.json"


class ResultTable(TypedDict):
    """One dataset and split, as text ready to print. The best model's row comes first."""

    dataset: str
    split: str
    title: str
    marks: list[str]
    headline: str
    answer: list[str]
    columns: list[str]
    rows: list[list[str]]


def report(workspace: Workspace, params: Params) -> None:
    from .stage import write_reports

    write_reports(workspace, params)


def summary(workspace: Workspace) -> list[ResultTable]:
    path = workspace.reports / SUMMARY
    stored = read_json(path) if path.is_file() else {}
    if stored.get("format") != FORMAT:
        raise RarewatchError(f"{path} is missing, or from another version of rarewatch. Make it with `rarewatch run`.")
    return stored["results"]
