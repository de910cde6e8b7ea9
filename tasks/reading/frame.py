"""`rarewatch.read`: files as one DataFrame."""

import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ...errors import RarewatchError, did_you_mean
from ..specs import Column, Spec, built_in_names, built_in_path, read_spec
from .fitting import fit_spec, without_companions
from .reader import Reader
from .sources import find_sources
from .survey import survey
from .tally import Tally

if TYPE_CHECKING:
    import pandas as pd

AnyPath = str | PathLike[str]


def read(paths: AnyPath | Iterable[AnyPath], spec: AnyPath | Spec | None = None) -> "pd.DataFrame":
    """Read files, folders or archives of flows, in any format that `rarewatch data add` takes.

    Without `spec`, every column is there under its own name, as numbers or text. With the name of a built-in dataset
    or the path of a spec, the columns are the spec's, `label` holds the class, and `attrs["features"]` names the
    columns that are safe to learn from. Rows that cannot be read raise a warning and are listed in
    `attrs["rejected"]`, with file, line and reason.
    """
    sources = find_sources(map(Path, [paths] if isinstance(paths, str | PathLike) else paths))
    if not sources or any(source.live for source in sources):
        raise RarewatchError("`read` needs the path of at least one file, folder or archive.")
    attributes = {}
    if spec is None:
        reader = Reader({name: Column(type=found.type, optional=True) for name, found in survey(sources).items()})
    else:
        spec = _find_spec(spec)
        sources = without_companions(spec, sources)
        spec, _ = fit_spec(spec, sources, need_labels=False)
        reader, attributes["features"] = Reader.of(spec), spec.features

    tables, rejected = [], []
    for source in sources:
        for batch in Tally(source.name).count(reader.batches(source)):
            tables.append(batch.table)
            rejected += [{"file": source.name, "line": row.line, "reason": row.reason} for row in batch.rejected]
    if rejected:
        first = "{file}, line {line}: {reason}".format_map(rejected[0])
        warnings.warn(f"Rows left out: {len(rejected):,}; see attrs['rejected']. The first: {first}.", stacklevel=2)
    frame = pa.concat_tables(tables, promote_options="default").to_pandas()
    frame.attrs = {**attributes, "rejected": rejected}
    return frame


def _find_spec(spec: AnyPath | Spec) -> Spec:
    if isinstance(spec, Spec):
        return spec
    if str(spec) in built_in_names():
        return read_spec(built_in_path(str(spec)))
    if Path(spec).is_file():
        return read_spec(Path(spec))
    raise RarewatchError(f"'{spec}' is no built-in dataset or spec file. {did_you_mean(str(spec), built_in_names())}")
