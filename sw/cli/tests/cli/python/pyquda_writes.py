"""Writes a random field with PyQUDA as double.nersc, and with NumPy as double.npy."""

import numpy as np
import pyquda_io as io

io.init([1, 1, 1, 1])
links = np.linalg.qr(np.random.default_rng(1).normal(size=(4, 8, 6, 4, 2, 3, 3, 2)) @ [1, 1j])[0]
links /= np.linalg.det(links)[..., None, None] ** (1 / 3)
io.writeNERSCGauge("double.nersc", [2, 4, 6, 8], links, ensemble_id="beta 6", sequence_number=120)
np.save("double.npy", links.transpose(4, 3, 2, 1, 0, 5, 6))
