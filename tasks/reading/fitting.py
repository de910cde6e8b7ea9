"""A spec covers every edition of a dataset; this fits it to the files at hand."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath

from ...errors import RarewatchError
from ..specs import Column, Spec
from .names import is_positional
from .reader import Reader
from .sources import Source
from .values import listed


def without_companions(spec: Spec | None, sources: Sequence[Source]) -> list[Source]:
    """The sources but for the dataset's descriptions and excerpts. Given alone, an excerpt is what was meant."""
    patterns = spec.companions if spec else []

    def is_companion(source: Source) -> bool:
        return any(fnmatchcase(PurePath(source.name).name.lower(), pattern.lower()) for pattern in patterns)

    return [source for source in sources if not is_companion(source)] or list(sources)


def fit_spec(spec: Spec, sources: Sequence[Source], need_labels: bool = True) -> tuple[Spec, list[str]]:
    """The spec with just the columns that the sources have, and notes on what differs."""
    matches = {source.name: Reader.of(spec, need_labels).inspect(source) for source in sources}
    unknown = [name for match in matches.values() for name in match.unknown if not _is_nameless(name)]
    unknown = list(dict.fromkeys(unknown))
    if unknown and spec.other_columns:
        # The first file decides; the others' spellings are matched to its.
        others = {name: Column(type=spec.other_columns) for name in matches[sources[0].name].unknown if name in unknown}
        fitted = spec.model_copy(update={"columns": spec.columns | others, "other_columns": None})
        return fit_spec(fitted, sources, need_labels)

    notes = [f"Ignored, since the spec lacks them: the columns {listed(unknown)}."] if unknown else []
    if in_seconds := [file for file, match in matches.items() if match.in_seconds]:
        notes.append(f"From the Python cicflowmeter, with times stored as microseconds: {listed(in_seconds, most=3)}.")
    columns, time, no_time = {}, spec.time, spec.no_time
    for name, column in spec.columns.items():
        lacking = [file for file, match in matches.items() if name not in match.columns]
        if lacking and name == time:
            time, no_time = None, f"{lacking[0]} has no time column"
        if len(lacking) == len(matches):
            continue
        # Whether such a column is filled would tell a model which file a row is from, and so often its class.
        reason = column.left_out or (f"absent from {lacking[0]}" if lacking else None)
        columns[name] = column.model_copy(update={"left_out": reason, "optional": False})
    fitted = spec.model_copy(update={"columns": columns, "time": time, "no_time": no_time})
    if not fitted.features:
        raise RarewatchError(
            f"{sources[0].name}: the files have no feature column in common. Check that they belong together."
        )
    return fitted, notes


def _is_nameless(name: str) -> bool:
    """What a separator at the end of each line, or a saved pandas index, leaves behind."""
    return is_positional(name) or name.startswith("Unnamed: ")
