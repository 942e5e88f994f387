"""Columns of estimates as tables show them."""

import pandas as pd

from harborco.reports import formats


def rates(data: pd.DataFrame, name: str, digits: int = 0) -> list[str]:
    return [formats.rate(*estimate, digits=digits) for estimate in _estimates(data, name)]


def means(data: pd.DataFrame, name: str, digits: int = 1, signed: bool = False) -> list[str]:
    return [formats.interval(*estimate, digits=digits, signed=signed) for estimate in _estimates(data, name)]


def points(data: pd.DataFrame, name: str) -> list[str]:
    return [formats.points(*estimate) for estimate in _estimates(data, name)]


def _estimates(data: pd.DataFrame, name: str) -> list[tuple[float, float, float]]:
    return list(zip(data[name], data[f"{name}_low"], data[f"{name}_high"], strict=True))
