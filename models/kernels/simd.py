"""A vector of floats for numba, held in the processor's registers.

numba's own vectoriser cannot keep a block of sums in registers, which is what makes a small matrix product fast.
numba's cache does not notice edits to this file: delete `__pycache__` beside it after one.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, codegen, config, types

# numba keys its cache by the target's features, so widths taken from the host could mix two layouts in one cache.
_FEATURES: str | None = getattr(config, "CPU_FEATURES", None)
_AVX512 = "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES).split(",")
LANES = 16 if _AVX512 else 8  # a table's width is a multiple of this
WIDE = 32 if _AVX512 else 8  # the widest vector of which eight fit in the registers with room to spare

# These decorators change a function's signature in ways that a type checker cannot follow.
intrinsic: Callable[..., Any] = extending.intrinsic
inlined: Callable[..., Any] = numba.njit(forceinline=True, error_model="numpy")


def kernel(function: Callable[..., Any]) -> Any:
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # neither the install nor the home folder is writable: compile in each process
        return numba.njit(nogil=True, error_model="numpy")(function)


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(f"Vector({lanes})")


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


@intrinsic
def zeros(_: Any, lanes: Any) -> Any:
    """A vector of zeros. `lanes` must be a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = Vector(lanes.literal_value)
    return vector(lanes), lambda *_: ir.Constant(vector.llvm, None)


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """A contiguous array's first element. Indexing it costs no sign check, and passing it no reference count.

    It does not keep the array alive: numba frees a local array after the last use of the array's own name.
    """

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return (types.CPointer(array.dtype)(array), generate) if array.layout == "C" else None


@intrinsic
def load(_: Any, source: Any, offset: Any, like: Any) -> Any:
    def generate(_context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(builder.bitcast(builder.gep(values[0], [values[1]]), like.llvm.as_pointer()), align=4)

    return like(source, types.intp, like), generate


@intrinsic
def store(_: Any, target: Any, offset: Any, vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(builder.gep(values[0], [values[1]]), vector.llvm.as_pointer())
        builder.store(values[2], address, align=4)

    return types.void(target, types.intp, vector), generate


@intrinsic
def where_positive(_: Any, test: Any, vector: Any) -> Any:
    """`vector` in the lanes where `test` is not zero or less, and zero in the others."""

    def generate(_context: Any, builder: Any, _: Any, values: Any) -> Any:
        zero = ir.Constant(vector.llvm, None)
        return builder.select(builder.fcmp_unordered(">", values[0], zero), values[1], zero)

    return vector(test, vector), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(_context: Any, builder: Any, _: Any, values: Any) -> Any:
        signature = ir.FunctionType(ir.FloatType(), [ir.FloatType(), vector.llvm])
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        reduce = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(reduce, [ir.Constant(ir.FloatType(), -0.0), values[0]], fastmath=("reassoc",))

    return types.float32(vector), generate


def _define_arithmetic(instruction: str, *operators: Callable[..., Any]) -> None:
    """Lane-wise arithmetic of a vector with another, or with a number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(_context: Any, builder: Any, _: Any, values: Any) -> Any:
            other = values[1]
            if right != left:
                first = builder.insert_element(ir.Constant(left.llvm, None), other, ir.IntType(32)(0))
                other = builder.shuffle_vector(
                    first, first, ir.Constant(ir.VectorType(ir.IntType(32), left.lanes), None)
                )
            return getattr(builder, instruction)(values[0], other, flags=("contract",))

        return left(left, left if right == left else types.float32), generate

    for symbol in operators:
        extending.overload(symbol, jit_options={"forceinline": True})(
            lambda left, right: (lambda left, right: apply(left, right)) if isinstance(left, Vector) else None
        )


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub)
_define_arithmetic("fmul", operator.mul)
