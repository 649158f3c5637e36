"""A matrix product in register tiles.

Most BLAS kernels repack X for every product, which for five folds costs several times the
arithmetic. Here a tile of the result stays in vector registers while X is read in place. numba has
no vector type, so the tile's loop is written in LLVM's terms; it compiles for any processor.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from wavesift.arrays import Matrix
from wavesift.compiling import compiled

HEIGHT = 5
WIDTH = 16 if "+avx512f" in get_host_cpu_features() else 8  # two registers


@compiled
def multiply(A: Matrix, B: Matrix, out: Matrix) -> None:
    """Write A @ B. Tiles at the edges overlap their neighbours."""
    last = B.shape[1] - WIDTH
    if last < 0:
        np.dot(A, B, out)
        return
    for column in range(0, B.shape[1], WIDTH):
        for row in range(0, len(A), HEIGHT):
            _tile(A, B, out, row, min(column, last))  # type: ignore[call-arg]


@intrinsic
def _tile(typing: Any, A: Any, B: Any, out: Any, row: Any, column: Any) -> Any:
    """out[row : row + HEIGHT, column : column + WIDTH] of A @ B, for C-ordered matrices."""
    if any(matrix.layout != "C" or matrix.dtype != numba.float64 for matrix in (A, B, out)):
        return None

    def emit(context: Any, code: Any, signature: Any, arguments: Any) -> None:
        *matrices, top, left = arguments
        kinds = zip(signature.args, matrices, strict=False)
        a, b, result = (context.make_array(kind)(context, code, value) for kind, value in kinds)
        n_rows, depth = cgutils.unpack_tuple(code, a.shape)
        vector, integer = ir.VectorType(ir.DoubleType(), WIDTH), top.type
        first_lane = ir.VectorType(ir.IntType(32), WIDTH)(None)

        def at(matrix: Any, i: Any, j: Any) -> Any:
            n_columns = code.extract_value(matrix.shape, 1)
            return code.gep(matrix.data, [code.add(code.mul(i, n_columns), j)])

        rows = [code.add(top, integer(offset)) for offset in range(HEIGHT)]
        rows = [code.select(code.icmp_signed("<", i, n_rows), i, top) for i in rows]
        sums = [cgutils.alloca_once_value(code, vector(None)) for _ in rows]
        with cgutils.for_range(code, depth) as k:
            across = code.load(code.bitcast(at(b, k.index, left), vector.as_pointer()), align=8)
            for i, total in zip(rows, sums, strict=True):
                factor = code.insert_element(vector(None), code.load(at(a, i, k.index)), integer(0))
                factor = code.shuffle_vector(factor, factor, first_lane)
                term = code.fmul(factor, across, flags=["contract"])
                code.store(code.fadd(code.load(total), term, flags=["contract"]), total)
        for i, total in zip(rows, sums, strict=True):
            place = code.bitcast(at(result, i, left), vector.as_pointer())
            code.store(code.load(total), place, align=8)

    return numba.void(A, B, out, numba.intp, numba.intp), emit
