"""Turns raw columns into the float32 matrix that a model reads. Everything is learnt from training rows."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

Scaling = Literal["none", "min-max", "log", "rank", "bins"]

UNKNOWN = 0  # the code of a category that training never saw, or saw too rarely to keep
SCALED_LIMIT = 1e4  # a scaled value far outside the training range must not overflow a network
RAW_LIMIT = 1e30  # leaves room for sums within float32
DONOR_GRID = 4096  # steps in the training range, when measuring distances to donors
_DONORS = 2048  # bounds both the model's size and the cost of imputing a row
_BLOCK = 16_384  # rows encoded at a time, so that temporaries stay in cache


@dataclass
class Column:
    """What training taught about one raw column."""

    categories: list[str | None] | None = None  # text only, commonest first: code i + 1; None stands for missing
    median: float = 0.0
    flagged: bool = False  # followed by a 0/1 column that says "was missing"
    knots: list[float] = field(default_factory=list)  # on the signed-log scale; knot i maps to i
    shift: float = 0.0
    scale: float = 1.0


@dataclass
class Encoder:
    """One encoding of a table. Outputs keep the columns' order; a flag or one-hot block sits at its column's place.

    scaling: `none` leaves numbers alone; `min-max` maps the training range to [0, 1]; `log` standardises the signed
        logarithm; `bins` gives a value's fractional position among quantile knots, which `PiecewiseLinear` embeds;
        `rank` standardises that position. Ordinal codes stay whole numbers under `none` and `bins`.
    missing: `median` adds a flag where training had gaps; `nearest` copies from the nearest of a sample of training
        rows; `keep` leaves NaN. Infinities count as missing. Missing text is a category.
    """

    scaling: Scaling = "log"
    text: Literal["ordinal", "one-hot"] = "ordinal"
    missing: Literal["median", "nearest", "keep"] = "median"
    bins: int = 32
    max_categories: int = 100
    columns: list[Column] = field(default_factory=list, repr=False)
    donors: list[list[float]] = field(default_factory=list, repr=False)

    def fit(self, table: pd.DataFrame) -> Self:
        self.columns = [self._fit_column(values) for _, values in table.items()]
        if self.missing == "nearest":
            self.donors = self._choose_donors(table).tolist()
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        encoded = np.empty((len(table), self.width), np.float32)
        donors = np.array(self.donors)
        for start in range(0, len(table), _BLOCK):
            block = encoded[start : start + _BLOCK]
            block[:] = self._encode(table.iloc[start : start + _BLOCK], fill=self.missing == "median")
            if self.missing == "nearest":
                _copy_from_nearest(block, donors)
        return encoded

    @property
    def sources(self) -> list[int]:
        """For each output, the position of the raw column behind it."""
        return [position for position, column in enumerate(self.columns) for _ in range(self._width(column))]

    @property
    def width(self) -> int:
        return len(self.sources)

    @property
    def is_code(self) -> list[bool]:
        """For each output, whether it is an ordinal code of text."""
        return [self.text == "ordinal" and self.columns[source].categories is not None for source in self.sources]

    @property
    def sizes(self) -> list[int]:
        """For each output under `bins`, how many knots or codes it has: its values lie in [0, size - 1]."""
        sizes = []
        for column in self.columns:
            if column.categories is None:
                sizes += [len(column.knots)] + [2] * column.flagged
            else:
                sizes += [len(column.categories) + 1] if self.text == "ordinal" else [2] * self._width(column)
        return sizes

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(**{**state, "columns": [Column(**column) for column in state["columns"]]})

    def _width(self, column: Column) -> int:
        if column.categories is not None and self.text == "one-hot":
            return len(column.categories) + 1
        return 1 + column.flagged

    def _fit_column(self, values: pd.Series) -> Column:
        if is_text(values):
            column = Column(categories=_commonest(values, self.max_categories))
            unscaled = _codes(values, column)
        else:
            numbers = _numbers(values)
            present = numbers[~np.isnan(numbers)]
            column = Column(flagged=self.missing == "median" and len(present) < len(numbers))
            present = present if len(present) else np.zeros(1)
            column.median = float(np.median(present))
            if self.scaling in ("rank", "bins"):
                column.knots = _knots(_signed_log(present), self.bins)
            unscaled = self._warp(present, column)
        if self.scaling == "min-max":
            column.shift, column.scale = float(unscaled.min()), float(np.ptp(unscaled)) or 1.0
        elif self.scaling in ("log", "rank"):
            # A constant's deviation is rounding noise, not zero.
            column.shift, column.scale = float(unscaled.mean()), float(np.ptp(unscaled) and unscaled.std()) or 1.0
        return column

    def _warp(self, numbers: np.ndarray, column: Column) -> np.ndarray:
        if self.scaling in ("none", "min-max"):
            return numbers
        if self.scaling == "log":
            return _signed_log(numbers)
        if len(column.knots) == 1:
            return numbers * 0  # np.interp would lose NaN here
        return np.interp(_signed_log(numbers), column.knots, np.arange(len(column.knots)))

    def _rescale(self, unscaled: np.ndarray, column: Column) -> np.ndarray:
        if self.scaling in ("none", "bins"):
            return unscaled
        limit = SCALED_LIMIT * column.scale
        return np.clip(unscaled - column.shift, -limit, limit) / column.scale

    def _encode(self, table: pd.DataFrame, fill: bool) -> np.ndarray:
        outputs = np.zeros((self.width, len(table)), np.float32)
        first = 0
        for column, (_, values) in zip(self.columns, table.items(), strict=True):
            if column.categories is None:
                numbers = _numbers(values)
                gaps = np.isnan(numbers)
                if fill:
                    numbers[gaps] = column.median
                outputs[first] = self._rescale(self._warp(numbers, column), column)
                if column.flagged:
                    outputs[first + 1] = gaps
            elif self.text == "ordinal":
                outputs[first] = self._rescale(_codes(values, column), column)
            else:
                outputs[first + _codes(values, column), np.arange(len(table))] = 1
            first += self._width(column)
        return outputs.T

    def _choose_donors(self, table: pd.DataFrame) -> np.ndarray:
        """Evenly spaced complete rows. Where none is complete, any rows, their own gaps filled by the median."""
        complete = np.ones(len(table), bool)
        for column, (_, values) in zip(self.columns, table.items(), strict=True):
            if column.categories is None:
                complete &= ~np.isnan(_numbers(values))
        rows = np.flatnonzero(complete) if complete.any() else np.arange(len(table))
        chosen = rows[np.linspace(0, len(rows) - 1, min(len(rows), _DONORS)).astype(int)]
        return self._encode(table.iloc[chosen], fill=True)


def is_text(values: pd.Series) -> bool:
    if values.dtype == object:
        kind = pd.api.types.infer_dtype(values)
        return kind not in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
    return not pd.api.types.is_numeric_dtype(values)


def _numbers(values: pd.Series) -> np.ndarray:
    """A fresh float64 copy, with NaN for what is missing or infinite."""
    try:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column '{values.name}' held numbers in training, but not here: {error}") from None
    clipped = np.clip(numbers, -RAW_LIMIT, RAW_LIMIT)
    clipped[np.isinf(numbers)] = np.nan
    return clipped


def _signed_log(numbers: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(numbers)), numbers)


def _knots(values: np.ndarray, bins: int) -> list[float]:
    # Counts are damped: in a column that is 99% zeros, plain quantiles would give the rest no knot at all.
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > bins + 1:
        mass = np.cumsum(np.sqrt(counts))
        distinct = distinct[np.unique(np.searchsorted(mass, np.linspace(0, mass[-1], bins + 1)))]
    return distinct.tolist()


def _factorize(values: pd.Series) -> tuple[np.ndarray, list[str | None]]:
    """Each row's index into a list of spellings, whose last entry (index -1) is None, for missing."""
    indices, distinct = pd.factorize(values)
    # pandas turns a column of whole numbers into floats when one is missing; 6.0 is still category "6".
    spellings = [
        str(int(item) if isinstance(item, float) and item.is_integer() else item) for item in distinct.tolist()
    ]
    return indices, [*spellings, None]


def _commonest(values: pd.Series, limit: int) -> list[str | None]:
    indices, spellings = _factorize(values)
    counts: dict[str | None, int] = {}
    for spelling, count in zip(spellings, np.bincount(indices % len(spellings)).tolist(), strict=False):
        counts[spelling] = counts.get(spelling, 0) + count
    return sorted(counts, key=lambda spelling: (-counts[spelling], spelling is None, spelling))[:limit]


def _codes(values: pd.Series, column: Column) -> np.ndarray:
    indices, spellings = _factorize(values)
    known = {spelling: code for code, spelling in enumerate(column.categories or [], start=1)}
    return np.array([known.get(spelling, UNKNOWN) for spelling in spellings])[indices]


def _copy_from_nearest(rows: np.ndarray, donors: np.ndarray) -> None:
    """Fills each NaN in place from the donor that is nearest, by Euclidean distance over the row's known values."""
    incomplete = np.flatnonzero(np.isnan(rows).any(axis=1))
    if not len(incomplete):
        return
    # On a grid of whole numbers the products are exact, so a tie falls the same way in any batch.
    grid = np.rint(donors * DONOR_GRID)
    terms = np.hstack([grid**2, -2 * grid]).T
    for chunk in np.array_split(incomplete, -(-len(incomplete) // 512)):
        values = rows[chunk]
        known = ~np.isnan(values)
        distances = np.hstack([known, np.rint(np.nan_to_num(values).astype(np.float64) * DONOR_GRID)]) @ terms
        rows[chunk] = np.where(known, values, donors[distances.argmin(axis=1)])
