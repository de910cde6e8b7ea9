"""From an entry of params.yaml to an estimator."""

from collections.abc import Mapping
from importlib import import_module
from inspect import Parameter, signature
from typing import Any

from pydantic import create_model

from ...errors import RarewatchError
from ...models.base import Estimator
from ...models.catalog import MODULES, estimator_class
from ..params import ModelEntry
from ..schema import Strict, parse
from .own import OwnEntry

_SET_BY = {"random_state": "`seeds`", "device": "the top-level `device`", "normal": "the dataset's spec"}
_GIVEN_TO_OWN = {"name", "source", "arguments", "features", "classes"}


def build(entry: ModelEntry, **context: Any) -> Estimator:
    """The entry's estimator, with as much of `context` (seed, device, normal classes) as it takes."""
    for name in _SET_BY.keys() & entry.params.keys():
        raise RarewatchError(f"params: '{name}' comes from {_SET_BY[name]}. Remove it here.")
    kind, settings = _own(entry) if isinstance(entry, OwnEntry) else _built_in(entry)
    taken = signature(kind).parameters
    return kind(**settings, **{name: value for name, value in context.items() if name in taken})


def check_entry(name: str, entry: ModelEntry) -> None:
    try:
        build(entry).check_params()
    except ValueError as error:
        raise RarewatchError(f"params.yaml: model.{name}: {error}") from None


def _built_in(entry: ModelEntry) -> tuple[type[Estimator], dict[str, Any]]:
    if entry.estimator not in MODULES and ("." in entry.estimator or ":" in entry.estimator):
        raise RarewatchError(f"'{entry.estimator}' names no class in a file. Write it as in `my_model.py:MyModel`.")
    kind = estimator_class(entry.estimator)
    return kind, _checked(_fields(signature(kind, eval_str=True).parameters), entry.params)


def _own(entry: OwnEntry) -> tuple[type[Estimator], dict[str, Any]]:
    """The wrapper takes the params that it knows, such as `epochs`, and the user's class takes the rest."""
    # By name, as the catalog does, so that it is no part of the other models' cache keys.
    own = import_module("...models.own", __package__)
    kind = own.wrapper(entry.estimator, entry.source)
    theirs = signature(own.own_class(entry.estimator, entry.source)).parameters
    ours = {name: field for name, field in _fields(signature(kind).parameters).items() if name not in _GIVEN_TO_OWN}
    untyped = {name: (Any, default) for name, (_, default) in _fields(theirs).items() if name not in _GIVEN_TO_OWN}
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in theirs.values())
    values = _checked({**dict.fromkeys(entry.params if takes_any else (), (Any, ...)), **untyped, **ours}, entry.params)
    arguments = {name: value for name, value in entry.params.items() if name not in ours}
    return kind, {"name": entry.estimator, "source": entry.source, "arguments": arguments} | {
        n: values[n] for n in ours
    }


def _fields(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {
        name: (parameter.annotation, ... if parameter.default is Parameter.empty else parameter.default)
        for name, parameter in parameters.items()
        if name not in _SET_BY and parameter.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    }


def _checked(fields: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    return dict(parse(create_model("params", __base__=Strict, **fields), given, "params"))
