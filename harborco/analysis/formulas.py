"""Lets a frame's yes-or-no and whole-number columns go into statsmodels' formulas as they are.

The outcome of a formula must be numbers to numpy, and no column may hold pandas' `NA`. Plain ones and zeros would do,
but `trials.loc[trials.final_success]` would then silently pick the rows 0 and 1. So a yes-or-no column stays boolean in
pandas, and only a formula is given floats.
"""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import no_default


class YesOrNo(pd.arrays.BooleanArray):
    """Booleans that a formula sees as 1, 0 and NaN."""

    def to_numpy(self, *by_position: Any, **by_name: Any) -> Any:
        """A column's own `to_numpy()` must still give booleans, which people use as masks.

        pandas passes that call's `dtype` by position. It names it when numpy converts a column or a frame by itself,
        which is what a formula does.
        """
        if not by_position and by_name.get("dtype") is None and by_name.get("na_value", no_default) is no_default:
            by_name |= {"dtype": float, "na_value": np.nan}
        return super().to_numpy(*by_position, **by_name)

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
