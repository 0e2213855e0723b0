"""Names for the array types that signatures use. Docstrings give the shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def read_only(array: Array) -> Array:
    """Give a view that can't be written to.

    Arrays reach actors like that, and numba compiles a kernel once for each kind that it meets.
    """
    view = array.view()
    view.flags.writeable = False
    return view
