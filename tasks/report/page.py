"""index.html: one file, with no script and nothing to fetch."""

from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..evaluate import ENOUGH_ROWS
from ..params import Params
from ..schema import yaml_text
from . import answer, charts, wording
from .comparison import REALISTIC_ODDS, Comparison

_FILTERS = (
    wording.counted,
    wording.decimal,
    wording.duration,
    wording.listed,
    wording.percent,
    wording.points,
    wording.setting_percent,
    wording.whole,
    yaml_text,
)


def render_page(comparisons: list[Comparison], params: Params) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {function.__name__: function for function in _FILTERS}
    shared: dict = {"say": answer, "charts": charts, "ENOUGH_ROWS": ENOUGH_ROWS, "REALISTIC_ODDS": REALISTIC_ODDS}
    environment.globals |= shared
    used = params.model_dump() | {"model": {name: params.model[name].model_dump() for name in params.models}}
    return environment.get_template("index.html").render(
        comparisons=comparisons, params=params, used_params=used, version=version("rarewatch")
    )
