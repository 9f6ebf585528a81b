"""Compares right/arithmetic.csl with numpy, bit for bit. The argument `fused` is for @fmacs."""

import sys

import numpy as np
from wafer import transform

np.seterr(all="ignore")
# Each column is a, b and c. The first product needs 25 bits, and the next two are subnormal.
EDGES = [[4097, 1e-20, 3e-39, -0.0], [4097, 3e-21, 0.3, 0.0], [-16785408, 1e-41, 1e-45, -0.0]]
data = np.random.default_rng(1).uniform(-9, 9, (2, 16, 8)).astype(np.float32)
data[0, :3, :4] = EDGES
a, b, c = data[:, 0], data[:, 1], data[:, 2]
factor = np.float32(4097)
# Double precision holds these products and sums exactly, or far from a tie.
fused = (c.astype(np.float64) + a.astype(np.float64) * 4097).astype(np.float32)
assert (fused != c + a * factor).any()

expected = {
    "@fadds": a + b,
    "@fsubs": a - b,
    "@fmuls": a * b,
    "@fmacs": fused if sys.argv[1:] == ["fused"] else c + a * factor,
    "@fmaxs": np.where(a > b, a, b),
    "@fnegs": -a,
    "@fabss": abs(a),
    "@fsubs from a scalar": np.float32(0.1) - a,
    "a * b + c": a * b + c,
    "a / c": a / c,
    "sqrt": np.sqrt(abs(a)),
    "min": np.where(a < b, a, b),
    "floor": np.floor(a),
}
result = transform(data.reshape(2, 128)).reshape(data.shape)
for row, (name, values) in enumerate(expected.items(), start=3):
    same = result[:, row].view(np.uint32) == values.view(np.uint32)
    assert (same | np.isnan(values) & np.isnan(result[:, row])).all(), name
print("equal")
