"""Sets of objects or dimensions as rows of 64-bit words.

Member ``i`` is bit ``i % 64`` of word ``i // 64``. In a kernel, mixing a word with a signed
integer gives a float or a signed word: use `bit`, `ONE` and `NONE` rather than literals.
"""

from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from lassolab.compute.jit import kernel
from lassolab.core import Indices, Labels, Mask

Bits: TypeAlias = NDArray[np.uint64]

NONE = np.uint64(0)
ONE = np.uint64(1)


def _popcount(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate


def _bit(_: Any, member: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = arguments[0].type
        return builder.shl(word(1), builder.and_(arguments[0], word(63)))

    return types.uint64(types.int64), generate


# One or two processor instructions each, for use inside kernels only.
popcount: Any = intrinsic(_popcount)  # popcount(word): the number of set bits
lowest_bit: Any = intrinsic(_lowest_bit)  # lowest_bit(word): its position, or 64 if none is set
bit: Any = intrinsic(_bit)  # bit(member): its flag within word ``member >> 6``


def word_count(n: int) -> int:
    """The words that a set of up to ``n`` members takes."""
    return (n + 63) // 64


def pack(flags: Mask) -> Bits:
    """Turn flags of shape (..., n) into sets of shape (..., words)."""
    n = flags.shape[-1]
    octets = np.zeros((*flags.shape[:-1], 8 * word_count(n)), dtype=np.uint8)
    octets[..., : (n + 7) // 8] = np.packbits(flags, axis=-1, bitorder="little")
    return octets.view(np.uint64)


def unpack(sets: Bits, n: int) -> Mask:
    """Turn sets of shape (..., words) into flags of shape (..., n)."""
    octets = np.ascontiguousarray(sets).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n, bitorder="little").view(np.bool_)


def sizes(sets: Bits) -> Indices:
    """The number of members of each set along the last axis."""
    return np.asarray(np.bitwise_count(sets).sum(axis=-1, dtype=np.int64))


@kernel
def list_members(members: Bits, out: Labels) -> int:
    """Write a set's members in rising order to the start of ``out`` (int32), and count them."""
    count = 0
    for word in range(len(members)):
        rest = members[word]
        while rest:
            out[count] = 64 * word + lowest_bit(rest)
            count += 1
            rest &= rest - ONE
    return count
