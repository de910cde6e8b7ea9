"""results.md and its picture, from the records under reports/studies/."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import RarewatchError
from ..files import write_text
from ..report.page import page_environment
from ..workspace import Workspace
from . import STUDIES, find_study, leaderboard
from .blocks import Best, Block, Heading, Paragraph, Published, Table, figure
from .page import PAGE, TEMPLATES, document, render_page
from .record import METRICS, Record, report_folder

RESULTS = "results.md"
PICTURE = "leaderboard.svg"
_FIRST = ("leaderboard", "rarenet")
_WIDTH = 120


def publish(workspace: Workspace, folder: Path) -> list[Path]:
    files = published_files(workspace, folder)
    for path, text in files.items():
        write_text(path, text)
    return list(files)


def published_files(workspace: Workspace, folder: Path) -> dict[Path, str]:
    """Each study's page is among them, so that it follows a change of wording without a new run."""
    folders = {name: report_folder(workspace, name) for name in dict.fromkeys([*_FIRST, *STUDIES])}
    records = {name: Record.read(path) for name, path in folders.items() if (path / METRICS).is_file()}
    if not records:
        raise RarewatchError(f"{workspace.reports / 'studies'} holds no finished study. Run `rarewatch study NAME`.")
    parts = [
        "# Results",
        _wrapped(
            "Percentages on test rows. Figures in *italics* are published or quoted, not measured here. "
            "`rarewatch study --publish docs` writes this page from the metrics files under `reports/studies/`, so do "
            "not edit it by hand."
        ),
    ]
    for name, record in records.items():
        page = Path(os.path.relpath(folders[name] / PAGE, folder)).as_posix()
        parts += [f"## {find_study(name).title}", f"`{record.command}`. [Its page]({page}) has more."]
        parts += [f"![The leaderboard's averages]({PICTURE})"] * (name == "leaderboard")
        parts += [part for block in document(record) for part in _markdown(block)]
    files = {folder / RESULTS: "\n\n".join(parts) + "\n"}
    if "leaderboard" in records:
        files[folder / PICTURE] = _picture(records["leaderboard"])
    return files | {folders[name] / PAGE: render_page(record) for name, record in records.items()}


def _markdown(block: Block) -> Iterator[str]:
    if isinstance(block, Heading):
        yield f"### {_escaped(block.text)}"
    elif isinstance(block, Paragraph):
        yield _wrapped(_escaped(block.text), "> " * block.caution)
    elif isinstance(block, Table) and not block.page_only:
        rule = ["---" if at < block.labels else "--:" for at in range(len(block.columns))]
        yield f"**{_escaped(block.caption)}**"
        yield "\n".join([_row(block.columns), f"|{'|'.join(rule)}|", *map(_row, block.rows)])
        yield _wrapped(_escaped(block.method))


def _row(cells: Sequence[str]) -> str:
    marks = ("**" if isinstance(cell, Best) else "*" if isinstance(cell, Published) else "" for cell in cells)
    return f"| {' | '.join(mark + _escaped(cell) + mark for mark, cell in zip(marks, cells, strict=True))} |"


def _escaped(text: str) -> str:
    """Names come from users' specs, and must stay text."""
    return re.sub(r"[\\|<\[\]*&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _wrapped(text: str, indent: str = "") -> str:
    # A line must not start inside code, nor with what Markdown takes for a list or a quote.
    glued = re.sub(r"`[^`]*`| (?=[-+>#]|\d+[.)])", lambda found: found[0].replace(" ", "\0"), text)
    wrapper = textwrap.TextWrapper(_WIDTH, indent, indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(glued).replace("\0", " ")


def _picture(record: Record) -> str:
    outcomes, models = leaderboard.boards(record), leaderboard.ranking(record)
    panels = {
        title: [leaderboard.average(outcomes, model, key) for model in models]
        for key, title in leaderboard.HEADLINES.items()
    }
    template = page_environment(TEMPLATES).get_template(PICTURE)
    datasets = len({outcome.dataset for outcome in outcomes})
    return template.render(models=models, panels=panels, splits=len(outcomes), datasets=datasets, figure=figure) + "\n"
