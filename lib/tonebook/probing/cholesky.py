"""LAPACK's Cholesky solver, called so that threads can overlap.

scipy's wrapper holds Python's lock throughout, and numpy's takes twice as long. ctypes releases the lock.
"""

import ctypes

import numpy as np
from scipy import LowLevelCallable
from scipy.linalg import cython_lapack

_callable = LowLevelCallable.from_cython(cython_lapack, "dposv")
_address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_dposv = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 8)(_address_of(_callable.function, _callable.signature.encode()))


def solve_ridge(gram: np.ndarray, products: np.ndarray, alpha: float) -> np.ndarray:
    """Solve (gram + alpha I) weights = products, for a symmetric `gram` and products [feature, class]."""
    penalised, weights = np.array(gram, float, order="C"), np.array(products, float, order="F")
    penalised.flat[:: len(gram) + 1] += alpha
    failed = ctypes.c_int(0)
    size, columns = (ctypes.byref(ctypes.c_int(each)) for each in weights.shape)
    _dposv(b"L", size, columns, penalised.ctypes.data, size, weights.ctypes.data, size, ctypes.byref(failed))
    if failed.value:  # The penalty is lost in rounding, beside huge collinear features.
        return np.linalg.lstsq(gram + alpha * np.eye(len(gram)), products, rcond=np.finfo(float).eps)[0]
    return weights
