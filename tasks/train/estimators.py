"""From an entry of params.yaml to an estimator."""

from inspect import signature
from typing import Any

from pydantic import create_model

from ...errors import RarewatchError
from ...models.base import Estimator
from ...models.catalog import estimator_class
from ..params import ModelEntry
from ..schema import Strict, parse

_SET_BY = {"random_state": "`seeds`", "device": "the top-level `device`", "normal": "the dataset's spec"}


def build(entry: ModelEntry, **context: Any) -> Estimator:
    """The entry's estimator, with as much of `context` (seed, device, normal classes) as it takes."""
    kind = estimator_class(entry.estimator)
    arguments = signature(kind, eval_str=True).parameters
    for name in _SET_BY.keys() & entry.params.keys():
        raise RarewatchError(f"params: '{name}' comes from {_SET_BY[name]}. Remove it here.")
    fields: Any = {name: (a.annotation, a.default) for name, a in arguments.items() if name not in _SET_BY}
    typed = parse(create_model(entry.estimator, __base__=Strict, **fields), entry.params, "params")
    return kind(**dict(typed), **{name: value for name, value in context.items() if name in arguments})


def check_entry(name: str, entry: ModelEntry) -> None:
    try:
        build(entry).check_params()
    except ValueError as error:
        raise RarewatchError(f"params.yaml: model.{name}: {error}") from None
