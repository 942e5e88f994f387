"""Lets a frame's yes-or-no and whole-number columns go into statsmodels' formulas as they are.

The outcome of a formula must be numbers to numpy, and no column may hold pandas' `NA`. Plain ones and zeros would do,
but `trials.loc[trials.final_success]` would then silently pick the rows 0 and 1. So a yes-or-no column stays boolean in
pandas, and only numpy is given floats.
"""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default


class YesOrNo(pd.arrays.BooleanArray):
    """Booleans that numpy sees as 1, 0 and NaN, unless it asks for another type."""

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = no_default, **options: Any) -> Any:
        if dtype is None and na_value is no_default:
            dtype, na_value = float, np.nan
        return super().to_numpy(dtype, copy, na_value, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return self.isna() if ufunc is np.isnan else super().__array_ufunc__(ufunc, method, *inputs, **options)


def fit_for_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with the same values, in columns that a formula can use."""
    changed: dict[Any, Any] = {}
    for name, column in frame.items():
        if column.dtype == "boolean":
            changed[name] = YesOrNo(column.to_numpy(bool, True, na_value=False), column.isna().to_numpy(copy=True))
        elif column.dtype == "Int64":
            changed[name] = column.astype(float if column.hasnans else int)
    return frame.assign(**changed)
