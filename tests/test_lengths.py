import numpy as np
import pytest

from fastvec._native.lengths import unit_rows


@pytest.mark.parametrize("dtype", [np.float16, np.float32, ">f4", np.float64, np.int8, np.int64])
@pytest.mark.parametrize("shape", [(5,), (0,), (3, 0), (0, 4), (4, 21), (2, 3, 8)])
def test_unit_rows_match_numpy(dtype, shape):
    matrix = np.random.default_rng(0).integers(1, 9, shape).astype(dtype)[..., ::-1]
    units, exact = unit_rows(matrix), matrix.astype(np.float64)
    assert units.dtype == np.result_type(matrix, np.float32)
    np.testing.assert_allclose(units, exact / np.linalg.norm(exact, axis=-1, keepdims=True), rtol=1e-6)
    assert np.array_equal(unit_rows(matrix * 0), np.zeros(shape))
