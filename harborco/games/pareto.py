"""The Pareto front of a set of outcomes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def undominated(points: NDArray[Any]) -> NDArray[np.bool_]:
    """Which columns no other column beats. Equal columns do not beat each other."""
    import moocore

    if not points.shape[1]:
        return np.zeros(0, dtype=bool)
    return np.asarray(moocore.is_nondominated(points.T, maximise=True, keep_weakly=True))
