"""A study's folder under reports/studies/: its record, and one page with no script and nothing to fetch."""

from pathlib import Path

from markupsafe import Markup, escape

from ..files import replacing, write_text
from ..report.page import page_environment
from . import find_study
from .blocks import Block, Paragraph
from .record import Record

PAGE = "index.html"
TEMPLATES = Path(__file__).parent / "templates"
_QUICK = (
    "This is the quick variant: one seed, few rows, and five epochs or 30 trees. It shows what the study's report "
    "looks like. Its figures say little about any model."
)


def document(record: Record) -> list[Block]:
    warning = [Paragraph(_QUICK, caution=True)] if record.size == "quick" else []
    return [*warning, *find_study(record.study).document(record)]


def render_page(record: Record) -> str:
    environment = page_environment(TEMPLATES)
    environment.filters |= {"with_code": _with_code, "kind": lambda value: type(value).__name__}
    title = find_study(record.study).title
    return environment.get_template("study.html").render(record=record, title=title, blocks=document(record))


def write_report(folder: Path, record: Record) -> None:
    with replacing(folder) as draft:
        record.write(draft)
        write_text(draft / PAGE, render_page(record))


def _with_code(text: str) -> Markup:
    spans = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(span) if index % 2 else escape(span) for index, span in spans)
