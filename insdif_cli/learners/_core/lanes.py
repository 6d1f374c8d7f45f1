"""Eight numbers that Numba code treats as one, so that they stay in vector registers.

Numba's loop vectoriser gains little on rows as short as an example's label weights. LLVM lowers
this type to whatever the processor has. It builds on Numba's internals, which is why pyproject.toml
bounds Numba's version.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any  # the type exists only inside compiled code
_INDEX = ir.IntType(32)
_CACHE_LINE = 64


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes[{dtype}]")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


def aligned_zeros(*shape: int, dtype: Any = np.float64) -> Any:
    """Return zeros of shape (*shape, LANES), with no vector across two cache lines."""
    size = int(np.prod(shape)) * LANES
    buffer = np.zeros(size + _CACHE_LINE, dtype)
    start = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    return buffer[start : start + size].reshape(*shape, LANES)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_LanesType(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


def _loader(step: int) -> Any:
    """Make a loader for a C-contiguous array. Nothing checks the bounds."""

    def typed(_: Any, array: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            offset = builder.mul(arguments[1], arguments[1].type(step))
            return builder.load(_address(context, builder, array, arguments[0], offset), align=4)

        return _LanesType(array.dtype)(array, types.intp), generate

    return intrinsic(typed)


load = _loader(LANES)  # vector number `index`
load_at = _loader(1)  # the vector that starts at number `index`


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        offset = builder.mul(arguments[1], arguments[1].type(LANES))
        builder.store(
            arguments[2], _address(context, builder, array, arguments[0], offset), align=4
        )

    return types.void(array, types.intp, _LanesType(array.dtype)), generate


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, arguments: emit(builder, *arguments)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, LANES), order))


def _broadcast(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(None)
    return _shuffle(builder, builder.insert_element(empty, value, _INDEX(0)), [0] * LANES)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for step in (4, 2, 1):
            others = _shuffle(builder, vector, [lane ^ step for lane in range(LANES)])
            vector = combine(builder, vector, others)
        return builder.extract_element(vector, _INDEX(0))

    return intrinsic(lambda _, a: (a.dtype(a), _generator(emit)))


def _built_in(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        signature = ir.FunctionType(kind, [kind] * len(vectors))
        full_name = f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, vectors)

    return _generator(emit)


def _select(comparison: str, builder: Any, a: Any, b: Any, *choices: Any) -> Any:
    compare = builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered
    return builder.select(compare(comparison, a, b), *(choices or (a, b)))


def _conversion(dtype: Any, **instructions: str) -> Any:
    """`instructions` has the one to use for each type that it converts from."""

    def typed(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            convert = getattr(builder, instructions[str(lanes.dtype)])
            return convert(arguments[0], context.get_value_type(signature.return_type))

        return _LanesType(dtype)(lanes), generate

    return intrinsic(typed)


def _define_operator(symbol: Any, real: str, whole: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, whole if _is_whole(a) else real)(a, b)

    type_callable(symbol)(
        lambda _: lambda a, b: a if a == b and isinstance(a, _LanesType) else None
    )
    lower_builtin(symbol, _LanesType, _LanesType)(_generator(emit))


broadcast = intrinsic(lambda _, number: (_LanesType(number)(number), _generator(_broadcast)))
total = _reduction(ir.IRBuilder.fadd)
least = _reduction(partial(_select, "<"))
sqrt = intrinsic(lambda _, a: (a(a), _built_in("sqrt")))
multiply_add = intrinsic(lambda _, a, b, c: (a(a, a, a), _built_in("fmuladd")))  # a * b + c
minimum = intrinsic(lambda _, a, b: (a(a, a), _generator(partial(_select, "<"))))
maximum = intrinsic(lambda _, a, b: (a(a, a), _generator(partial(_select, ">"))))
where_at_least = intrinsic(
    lambda _, a, b, then, otherwise: (a(a, a, a, a), _generator(partial(_select, ">=")))
)
as_single = _conversion(types.float32, int32="sitofp")
as_double = _conversion(types.float64, float32="fpext")
as_whole = _conversion(types.int32, float64="fptosi")  # towards 0
_define_operator(operator.add, "fadd", "add")
_define_operator(operator.sub, "fsub", "sub")
_define_operator(operator.mul, "fmul", "mul")
_define_operator(operator.truediv, "fdiv", "sdiv")
