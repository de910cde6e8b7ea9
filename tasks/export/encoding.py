"""`models.preprocessing.Encoder` as ONNX operators, in the same double precision."""

import numpy as np

from ...models.preprocessing import DONOR_GRID, RAW_LIMIT, SCALED_LIMIT, UNKNOWN, Column, Encoder
from ..reading.values import NO_TEXT
from ..specs import Spec
from .graph import Graph, Value

# The graph's logarithm can differ from numpy's in the last bits, and trees can tell a knot from a hair above it.
_ROUNDING = 4e-15


def encode(graph: Graph, encoder: Encoder, spec: Spec) -> Value:
    """Adds an input for each feature, and returns the (rows, encoder.width) matrix that the model reads."""
    outputs = []
    for name, column in zip(spec.features, encoder.columns, strict=True):
        raw = graph.Unsqueeze(graph.input(name, float if column.categories is None else object), [1])
        if column.categories is None:
            is_finite = graph.Less(graph.Abs(raw), np.inf, dtype=bool)
            gap = column.median if encoder.missing == "median" else np.nan
            numbers = raw.at_least(-RAW_LIMIT).at_most(RAW_LIMIT).where(is_finite, column.median)
            scaled = _position(graph, numbers, column.knots) if encoder.scaling == "bins" else _scale(numbers, column)
            outputs.append(scaled.where(is_finite, gap) if np.isnan(gap) else scaled)
            if column.flagged:
                outputs.append(1 - is_finite.cast(float))
            continue
        codes = _codes(graph, raw, column.categories, spec.columns[name].spellings)
        if encoder.text == "one-hot":
            outputs.append(graph.Equal(codes, np.arange(len(column.categories) + 1), dtype=bool).cast(float))
        else:
            outputs.append(codes.cast(float) if encoder.scaling == "bins" else _scale(codes.cast(float), column))
    matrix = graph.Concat(*outputs, axis=1).cast(np.float32)
    return _copy_from_nearest(graph, matrix, np.array(encoder.donors)) if encoder.missing == "nearest" else matrix


def _codes(graph: Graph, text: Value, categories: list[str | None], any_case: list[str]) -> Value:
    """The reader's commonest other spellings get the same code as the one that it makes of them."""
    codes: dict[str, int] = {}
    for code, category in enumerate(categories, start=1):
        if category is None or category in (*any_case, "true", "false"):
            words = (*NO_TEXT, "NaN") if category is None else [category]
            codes |= {form: code for word in words for form in (word, word.lower(), word.upper(), word.title())}
        elif category.removeprefix("-").isdecimal():
            codes[f"{category}.0"] = code
    codes |= {category: code for code, category in enumerate(categories, start=1) if category is not None}
    table = {"keys_strings": list(codes), "values_int64s": list(codes.values()), "default_int64": UNKNOWN}
    return graph.LabelEncoder(text, **table, dtype=np.int64)


def _scale(numbers: Value, column: Column) -> Value:
    limit = SCALED_LIMIT * column.scale
    return (numbers - column.shift).at_least(-limit).at_most(limit) / column.scale


def _position(graph: Graph, numbers: Value, knots: list[float]) -> Value:
    """Each number's fractional position among the knots, on the signed-log scale."""
    size = graph.Abs(numbers)
    rounded = (size + 1) - 1
    # ONNX has no log1p. This corrects log(1 + x) for what the addition lost of a small x.
    logs = (graph.Log(size + 1) * (size / rounded)).where(rounded > 0, size) * graph.Sign(numbers)
    below = (logs >= [*knots[1:], np.inf]).cast(np.int64).sum(axis=1, keep=True)
    knot, slope = (graph.Gather(table, below) for table in (knots, np.append(1 / np.diff(knots), 0)))
    beyond = logs - knot
    return below.cast(float) + beyond.where(beyond > graph.Abs(knot) * _ROUNDING, 0) * slope


def _copy_from_nearest(graph: Graph, rows: Value, donors: np.ndarray) -> Value:
    known, grid = graph.Not(graph.IsNaN(rows, dtype=bool)), np.rint(donors * DONOR_GRID)
    on_grid = graph.Round(rows.where(known, 0).cast(float) * DONOR_GRID)
    distances = known.cast(float) @ (grid**2).T + on_grid @ (-2 * grid).T
    nearest = graph.ArgMin(distances, axis=1, keepdims=0, dtype=np.int64)
    return rows.where(known, graph.Gather(donors.astype(np.float32), nearest))


def embed(graph: Graph, x: Value, corners: np.ndarray, first: np.ndarray) -> Value:
    """`layers.PiecewiseLinear`: (rows, features) to (rows, features, dimension)."""
    knot = graph.Floor(x)
    below = knot.cast(np.int64) + first
    # At a feature's last knot the fraction is 0, so the slope into the next feature's corners is never used.
    slopes = np.roll(corners, -1, axis=0) - corners
    return graph.Gather(corners, below) + graph.Gather(slopes, below) * graph.Unsqueeze(x - knot, [2])
