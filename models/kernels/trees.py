"""The fast way to `rarenet.trees.Trees.plain_sums`: each fork tests a block of rows at once, in vector registers."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from .simd import kernel

_ROWS = 256  # a block's columns stay in the first-level cache


@kernel
def tree_sums(
    x: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    kept: np.ndarray,
    value: np.ndarray,
    output: np.ndarray,
    outputs: int,
) -> np.ndarray:
    sums = np.empty((len(x), outputs), np.float32)
    columns, block = np.zeros((x.shape[1], _ROWS), np.float32), np.empty((outputs, _ROWS), np.float32)
    standing, everything = np.empty(_ROWS, np.uint32), np.uint32(0xFFFFFFFF)
    for start in range(0, len(x), _ROWS):
        rows = min(_ROWS, len(x) - start)
        for row in range(rows):
            for column in range(x.shape[1]):
                columns[column, row] = x[start + row, column]
        block[:] = 0
        for tree in range(len(output)):
            standing[:] = everything
            for fork in range(0, kept.shape[1], 4):
                if kept[tree, fork] == everything:
                    break
                # Four forks a pass, to load and store `standing` a quarter as often.
                a, b = np.uint32(feature[tree, fork]), np.uint32(feature[tree, fork + 1])
                c, d = np.uint32(feature[tree, fork + 2]), np.uint32(feature[tree, fork + 3])
                above_a, above_b = threshold[tree, fork], threshold[tree, fork + 1]
                above_c, above_d = threshold[tree, fork + 2], threshold[tree, fork + 3]
                kept_a, kept_b = kept[tree, fork], kept[tree, fork + 1]
                kept_c, kept_d = kept[tree, fork + 2], kept[tree, fork + 3]
                for row in range(_ROWS):
                    standing[row] &= (
                        (kept_a if columns[a, row] > above_a else everything)
                        & (kept_b if columns[b, row] > above_b else everything)
                        & (kept_c if columns[c, row] > above_c else everything)
                        & (kept_d if columns[d, row] > above_d else everything)
                    )
            target = np.uint32(output[tree])
            for row in range(_ROWS):
                block[target, row] += value[tree, trailing_zeros(standing[row])]  # pyright: ignore
        for row in range(rows):
            for target in range(outputs):
                sums[start + row, target] = block[target, row]
    return sums
