"""index.html: one file, with no script and nothing to fetch."""

from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..evaluate import ENOUGH_ROWS
from ..params import Params
from ..schema import yaml_text
from ..versions.snapshot import Changes
from . import answer, charts, wording
from .changes import FEWEST_ROWS
from .comparison import REALISTIC_ODDS, Comparison

_FILTERS = (
    wording.counted,
    wording.decimal,
    wording.duration,
    wording.listed,
    wording.percent,
    wording.points,
    wording.setting_percent,
    wording.shortened,
    wording.whole,
    yaml_text,
)


def page_environment(*more_templates: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([Path(__file__).parent / "templates", *more_templates]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {function.__name__: function for function in _FILTERS}
    shared: dict = {"say": answer, "charts": charts, "ENOUGH_ROWS": ENOUGH_ROWS, "REALISTIC_ODDS": REALISTIC_ODDS}
    environment.globals |= shared
    return environment


def render_page(comparisons: list[Comparison], params: Params, changes: Changes) -> str:
    changed = {name: changes.datasets[name] for name in changes.selected if changes.datasets[name].before}
    used = params.model_dump() | {"model": {name: params.model[name].model_dump() for name in params.models}}
    return (
        page_environment()
        .get_template("index.html")
        .render(
            FEWEST_ROWS=FEWEST_ROWS,
            comparisons=comparisons,
            changes=changed,
            params=params,
            used_params=used,
            version=version("rarewatch"),
        )
    )
