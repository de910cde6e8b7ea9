"""YAML files held to a typed schema, with errors that name the key and the nearest valid one."""

from io import StringIO
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML, CommentedMap, CommentedSeq, YAMLError

from ..errors import RarewatchError, did_you_mean

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    """A block of settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key '{key}'. {did_you_mean(str(key), cls.model_fields)}")
        return given


def read_yaml(path: Path, *, keep_comments: bool = False) -> Any:
    """Read YAML 1.2, as DVC does."""
    yaml = YAML(typ="rt" if keep_comments else "safe", pure=True)
    yaml.preserve_quotes = True
    try:
        return yaml.load(path)
    except FileNotFoundError:
        raise RarewatchError(f"{path} is missing. Restore it with `git checkout -- {path.name}`.") from None
    except (YAMLError, ValueError) as error:  # an impossible date raises the second
        raise RarewatchError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


def inline(value: Any) -> Any:
    """A list or mapping that YAML writes on one line."""
    flowing = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    flowing.fa.set_flow_style()
    return flowing


def put(mapping: Any, key: str, value: list[Any] | dict[str, Any]) -> None:
    """Set a key of a document that keeps its comments. What was written over several lines stays so.

    In its place, a one-line value after a comment on the key would make ruamel write a broken file.
    """
    old: Any = mapping.get(key)
    is_block = isinstance(old, CommentedSeq if isinstance(value, list) else CommentedMap) and not old.fa.flow_style()
    if not (value and is_block):
        mapping[key] = inline(value)
        return
    new = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    # The lines that follow a block are stored as its last item's comment.
    if following := old.ca.items.get(_last(old)):
        new.ca.items[_last(new)] = following
    mapping[key] = new


def _last(block: Any) -> Any:
    return next(reversed(block)) if isinstance(block, dict) else len(block) - 1


def yaml_text(value: Any) -> str:
    yaml, text = YAML(), StringIO()
    yaml.width = 120
    yaml.representer.add_representer(type(None), lambda to, _: to.represent_scalar("tag:yaml.org,2002:null", "null"))
    yaml.dump(value, text)
    return text.getvalue()


def parse(schema: type[Model], value: Any, source: str | Path) -> Model:
    """Hold `value` to `schema`; `source` is what the message calls its origin."""
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "too_short" and not first["input"]:
            cause = "cannot be empty."
        elif first["type"] not in ("value_error", "missing"):
            cause += f", not {first['input']!r}."
        raise RarewatchError(f"{source}: {place + ': ' if place else ''}{cause}") from None
