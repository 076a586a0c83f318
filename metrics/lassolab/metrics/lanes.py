"""Sixteen floats as one value, for kernels that work on many points at once.

LLVM maps the type to whatever vector registers the processor has. Its own vectoriser cannot keep
a running minimum and its label in registers across a loop over any number of columns, so plain
loops took 1.2 to 3 times as long in the pair pass, k-means and average linkage, up to 3,000 points.

Inside a kernel, ``+ - * /`` take lanes and floats in any mix. ``< <= == !=`` give an integer with
one bit for each lane, which `where` takes. Nothing here checks bounds: `as_columns` pads.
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

from lassolab.core import Floats, Labels, Points

LANES = 16

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_LANE = ir.IntType(32)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(partial(models.PrimitiveModel, be_type=_VECTOR))


def as_columns(points: Points | Labels, fill: float = 0.0) -> Floats:
    """Transpose to (columns, points), and pad so that lanes can be read from any point on."""
    columns = np.full((points.shape[1], (len(points) // LANES + 2) * LANES), float(fill))
    columns[:, : len(points)] = points.T
    return columns


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_LANE, len(order))(order))


def _widen(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    if isinstance(value.type, ir.IntType):
        value = builder.sitofp(value, ir.DoubleType())
    return _shuffle(builder, builder.insert_element(_VECTOR(None), value, _LANE(0)), [0] * LANES)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(sign, a, b), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return emit


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _define(function: Any, emit: Callable[..., Any], result: Any = _lanes) -> None:
    """Teach numba a function of two values, of which at least one is lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *(_widen(builder, argument) for argument in arguments))

    type_callable(function)(lambda _: lambda a, b: result if _lanes in (a, b) else None)
    for pair in (_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes):
        lower_builtin(function, *pair)(generate)


_add, _least, _most = _arithmetic("fadd"), _choice("<"), _choice(">")
_define(operator.add, _add)
_define(operator.iadd, _add)
_define(operator.sub, _arithmetic("fsub"))
_define(operator.mul, _arithmetic("fmul"))
_define(operator.truediv, _arithmetic("fdiv"))
_define(operator.lt, _comparison("<"), types.int64)
_define(operator.le, _comparison("<="), types.int64)
_define(operator.eq, _comparison("=="), types.int64)
_define(operator.ne, _comparison("!="), types.int64)


def _instruction(result: Any, emit: Callable[..., Any], *kinds: Any) -> Any:
    """The signature and code of an intrinsic whose ``emit`` takes the builder and the values."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, arguments, strict=True)
        ]
        emitted = emit(builder, *values)
        return context.get_dummy_value() if result == types.void else emitted

    return result(*map(types.unliteral, kinds)), generate


def _address(builder: Any, array: Any, row: Any, at: Any) -> Any:
    width = builder.extract_value(array.shape, array.shape.type.count - 1)
    return builder.gep(array.data, [builder.add(builder.mul(row, width), at)])


def _load(builder: Any, array: Any, row: Any, at: Any) -> Any:
    address = builder.bitcast(_address(builder, array, row, at), _VECTOR.as_pointer())
    return builder.load(address, align=8)


def _store(builder: Any, array: Any, row: Any, at: Any, value: Any) -> None:
    address = builder.bitcast(_address(builder, array, row, at), _VECTOR.as_pointer())
    builder.store(_widen(builder, value), address, align=8)


def _where(builder: Any, bits: Any, a: Any, b: Any) -> Any:
    flags = builder.bitcast(builder.trunc(bits, ir.IntType(LANES)), _FLAGS)
    return builder.select(flags, _widen(builder, a), _widen(builder, b))


def _root(builder: Any, value: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f64")
    return builder.call(function, [value])


def _fold(combine: Callable[..., Any], builder: Any, value: Any) -> Any:
    while (half := value.type.count // 2) > 0:
        halves = (_shuffle(builder, value, list(range(at, at + half))) for at in (0, half))
        value = combine(builder, *halves)
    return builder.extract_element(value, _LANE(0))


def _squares(builder: Any, columns: Any, at: Any, points: Any, point: Any) -> Any:
    def square(column: Any) -> Any:
        coordinate = _widen(builder, builder.load(_address(builder, points, point, column)))
        step = builder.fsub(_load(builder, columns, column, at), coordinate)
        return builder.fmul(step, step, flags=["contract"])

    total = cgutils.alloca_once(builder, _VECTOR)
    d = builder.extract_value(columns.shape, 0)
    with builder.if_else(builder.icmp_signed("==", d, d.type(2)), likely=True) as (plane, other):
        with plane:
            builder.store(_add(builder, square(d.type(0)), square(d.type(1))), total)
        with other:
            builder.store(_VECTOR(None), total)
            with cgutils.for_range(builder, d) as loop:
                builder.store(_add(builder, builder.load(total), square(loop.index)), total)
    return builder.load(total)


def _first(builder: Any, count: Any) -> Any:
    numbers = _VECTOR([float(lane) for lane in range(LANES)])
    return _comparison("<")(builder, numbers, _widen(builder, count))


def _of_two(emit: Callable[..., Any]) -> Any:
    def widened(builder: Any, a: Any, b: Any) -> Any:
        return emit(builder, _widen(builder, a), _widen(builder, b))

    return intrinsic(lambda _, a, b: _instruction(_lanes, widened, a, b))


def _of_all(combine: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a: _instruction(types.float64, partial(_fold, combine), a))


_INDEX = types.int64

# Arrays are C-ordered and of float64. A flat one has only row 0.
load: Any = intrinsic(lambda _, array, row, at: _instruction(_lanes, _load, array, _INDEX, _INDEX))
store: Any = intrinsic(
    lambda _, array, row, at, value: _instruction(types.void, _store, array, _INDEX, _INDEX, value)
)
# From ``points[point]`` to the sixteen points of ``columns`` that start at ``at``.
squared_distances: Any = intrinsic(
    lambda _, columns, at, points, point: _instruction(
        _lanes, _squares, columns, _INDEX, points, _INDEX
    )
)
filled: Any = intrinsic(lambda _, value: _instruction(_lanes, _widen, value))
first_lanes: Any = intrinsic(lambda _, count: _instruction(_INDEX, _first, _INDEX))  # as bits
where: Any = intrinsic(lambda _, bits, a, b: _instruction(_lanes, _where, _INDEX, a, b))
root: Any = intrinsic(lambda _, value: _instruction(_lanes, _root, value))
lesser: Any = _of_two(_least)
greater: Any = _of_two(_most)
lane_sum: Any = _of_all(_add)
lane_min: Any = _of_all(_least)
lane_max: Any = _of_all(_most)
