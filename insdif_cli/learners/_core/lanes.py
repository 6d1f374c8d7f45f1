"""Eight float64 values that Numba code treats as one, so that they stay in vector registers.

Numba's loop vectoriser gains little on rows as short as an example's label weights. LLVM lowers
this type to whatever the processor has, from two lanes to eight.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from insdif_cli.arrays import Floats

LANES = 8
Lanes = Any  # the type exists only inside compiled code
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_SINGLE = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType("Lanes")


def aligned_zeros(*shape: int) -> Floats:
    """Zeros of shape (*shape, LANES), each vector on a cache line of its own."""
    size = int(np.prod(shape)) * LANES
    buffer = np.zeros(size + LANES)
    start = -buffer.ctypes.data % (8 * LANES) // 8
    return buffer[start : start + size].reshape(*shape, LANES)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Vector number `index` of a C-contiguous array. Nothing checks the bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _lanes), generate


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: emit(builder, *arguments)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _broadcast(builder: Any, value: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_VECTOR(None), value, _INDEX(0)), [0] * LANES)


def _total(builder: Any, vector: Any) -> Any:
    for step in (4, 2, 1):
        vector = builder.fadd(vector, _shuffle(builder, vector, [i ^ step for i in range(LANES)]))
    return builder.extract_element(vector, _INDEX(0))


def _sqrt(builder: Any, vector: Any) -> Any:
    name = f"llvm.sqrt.v{LANES}{vector.type.element.intrinsic_name}"
    signature = ir.FunctionType(vector.type, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [vector])


def _rough_sqrt(builder: Any, vector: Any) -> Any:
    return builder.fpext(_sqrt(builder, builder.fptrunc(vector, _SINGLE)), _VECTOR)


def _unary(emit: Callable[..., Any], result: Any = _lanes, argument: Any = _lanes) -> Any:
    return intrinsic(lambda _, value: (result(argument), _generator(emit)))


def _choice(comparison: str) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

    return intrinsic(lambda _, a, b: (_lanes(_lanes, _lanes), _generator(emit)))


def _define_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(symbol, _lanes, _lanes)(_generator(emit))


broadcast = _unary(_broadcast, argument=types.float64)
total = _unary(_total, result=types.float64)
sqrt = _unary(_sqrt)
rough_sqrt = _unary(_rough_sqrt)  # in single precision: relative error under 1e-7
minimum = _choice("<")
maximum = _choice(">")
_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
