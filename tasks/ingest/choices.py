"""What a user says about a dataset on the command line, written into its spec with the comments kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ...errors import RarewatchError, did_you_mean
from ..reading.labels import is_unlabelled, label_matches, tidy_label
from ..reading.names import match_names, positional_name
from ..reading.values import quoted
from ..schema import inline, parse, put, yaml_text
from ..specs import Spec

DROPPED = "dropped with --drop"
EMPTY = "no value in any row"
# The name of the class that a file marks with `-` or a blank.
UNNAMED_NORMAL = "Normal"


@dataclass(frozen=True)
class Choices:
    label: str | None = None
    normal: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()


NO_CHOICES = Choices()


def find_column(option: str, given: str, names: Sequence[str]) -> str:
    """The column of that name or, failing that, at that position: 1 is the first and -1 the last."""
    if found := match_names({given: ()}, names):
        return found[given]
    if not _is_position(given):
        raise RarewatchError(f"{option}: there is no column {quoted(given)}. {did_you_mean(given, names)}")
    position = int(given)
    if not 0 < abs(position) <= len(names):
        raise RarewatchError(f"{option} {given}: positions run from 1 to {len(names)}, or back from -1 for the last.")
    return names[position - 1 if position > 0 else position]


def apply_choices(spec_text: str, choices: Choices, source: Path) -> tuple[Spec, str]:
    spec = parse(Spec, YAML(typ="safe", pure=True).load(spec_text), source)
    document = YAML().load(spec_text)
    _check_label(spec, choices.label)
    _add_normal(document["label"], spec, choices.normal)
    drop, keep = (_columns(spec, *option) for option in (("--drop", choices.drop), ("--keep", choices.keep)))
    for name in drop | keep:
        if name in drop and name in keep:
            raise RarewatchError(f"{quoted(name)} is given to both --drop and --keep. Choose one.")
        column = spec.columns[name].model_dump(exclude_defaults=True) | {"type": spec.columns[name].type}
        if name in drop:
            column.setdefault("left_out", DROPPED)
        elif column.pop("left_out", None) and column["type"] == "time":
            raise RarewatchError(f"--keep: {quoted(name)} is a time. To learn from it, change its type in the spec.")
        put(document["columns"], name, column)
    changed = parse(Spec, YAML(typ="safe", pure=True).load(yaml_text(document)), source)
    return changed, spec_text if changed == spec else yaml_text(document)


def _columns(spec: Spec, option: str, given: Iterable[str]) -> set[str]:
    positions = [positional_name(index) for index in range(len(spec.columns) + 1)]
    names = set()
    for text in given:
        # Only without a header do the names show where in the file the label stood.
        name = find_column(option, text, positions) if spec.label.column in positions and _is_position(text) else text
        spelt_so = (
            known for known, column in spec.columns.items() if match_names({name: ()}, [known, *column.aliases])
        )
        if (found := name if name in spec.columns else next(spelt_so, None)) is None:
            raise RarewatchError(f"{option}: there is no column {quoted(text)}. {did_you_mean(text, spec.columns)}")
        names.add(found)
    return names


def _is_position(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


def _check_label(spec: Spec, given: str | None) -> None:
    column = spec.label.column
    if given is None or _is_position(given) or match_names({given: ()}, [column or ""]):
        return
    raise RarewatchError(
        f"--label {quoted(given)}: the class of '{spec.name}' comes from {quoted(column) if column else 'the path'}. "
        "To use another label, add the files under a new name."
    )


def _add_normal(label: Any, spec: Spec, values: Iterable[str]) -> None:
    for value in values:
        names = list(dict.fromkeys(name for fine, name in spec.label.spellings if label_matches(fine, value)))
        if not names and not spec.own:
            raise RarewatchError(f"--normal: there is no class {quoted(value)}. {did_you_mean(value, spec.classes)}")
        if not names:
            names = [spec.label.normal[0] if is_unlabelled(value) or "*" in value else tidy_label(value)]
            label["classes"].setdefault(names[0], inline([])).extend({value} - set(names))
        label["normal"].extend(name for name in names if name not in label["normal"])
