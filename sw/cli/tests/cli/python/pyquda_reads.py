"""Reads NAME.nersc, NAME.ildg and NAME.milc with PyQUDA, all checks on, and compares them with NAME.npy."""

import sys

import numpy as np
import pyquda_io as io

io.init([1, 1, 1, 1])
readers = [("nersc", io.readNERSCGauge), ("ildg", io.readILDGGauge), ("ildg", io.readChromaQIOGauge)]
for name in sys.argv[1:]:
    field = np.load(f"{name}.npy")
    for extension, read in [*readers, ("milc", io.readMILCGauge)]:
        extents, links = read(f"{name}.{extension}")
        assert extents == list(field.shape[:4])
        exact = field.dtype == np.complex128 and extension != "milc"
        np.testing.assert_allclose(links.transpose(4, 3, 2, 1, 0, 5, 6), field, rtol=0, atol=0 if exact else 1e-6)
