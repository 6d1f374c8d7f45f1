"""A kernel matrix times a few columns, reading only its lower triangle.

BLAS reads all of it, and first copies it. For so few columns, that is most of its time.
"""

import numpy as np

from insdif_cli.arrays import Floats
from insdif_cli.learners._core.compiled import compiled
from insdif_cli.learners._core.lanes import (
    LANES,
    aligned_zeros,
    broadcast,
    load,
    multiply_add,
    store,
)


def product(kernel: Floats, columns: Floats) -> Floats:
    count, width = columns.shape
    chunks = -(-width // LANES)
    packed, result = (aligned_zeros(chunks, count + 3) for _ in range(2))
    for chunk in range(chunks):
        own = columns[:, chunk * LANES : (chunk + 1) * LANES]
        packed[chunk, :count, : own.shape[1]] = own
    _multiply(kernel, packed, result)
    return result[:, :count].swapaxes(0, 1).reshape(count, -1)[:, :width]


@compiled
def _multiply(kernel: Floats, packed: Floats, result: Floats) -> None:
    """Four rows at a time. Past the last row, it is taken again and meets zeros."""
    last = len(kernel) - 1
    for i in range(0, len(kernel), 4):
        row0, row1 = kernel[i], kernel[min(i + 1, last)]
        row2, row3 = kernel[min(i + 2, last)], kernel[min(i + 3, last)]
        for start in range(0, len(packed) * packed.shape[1], packed.shape[1]):
            own0, own1 = load(packed, start + i), load(packed, start + i + 1)
            own2, own3 = load(packed, start + i + 2), load(packed, start + i + 3)
            sum0 = sum1 = sum2 = sum3 = broadcast(0.0)
            for j in range(min(i + 4, len(kernel))):
                at, theirs = np.uintp(j), load(packed, start + j)
                k0, k1 = broadcast(row0[at]), broadcast(row1[at])
                k2, k3 = broadcast(row2[at]), broadcast(row3[at])
                sum0, sum1 = multiply_add(k0, theirs, sum0), multiply_add(k1, theirs, sum1)
                sum2, sum3 = multiply_add(k2, theirs, sum2), multiply_add(k3, theirs, sum3)
                mirrored = multiply_add(k1, own1, multiply_add(k0, own0, load(result, start + j)))
                store(result, start + j, multiply_add(k3, own3, multiply_add(k2, own2, mirrored)))
            # These replace what the loop mirrored into the rows' own places.
            store(result, start + i, sum0)
            store(result, start + i + 1, sum1)
            store(result, start + i + 2, sum2)
            store(result, start + i + 3, sum3)
