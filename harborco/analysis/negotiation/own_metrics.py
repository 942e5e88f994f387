"""Users' own metrics. Each is a function that takes a `PlayedTrial`, and returns a boolean, a number or None."""

import math
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis.negotiation.names import ALL_MEASURES
from harborco.analysis.scoring.definitions import Metric
from harborco.analysis.scoring.played import PlayedTrial
from harborco.analysis.statistics.results import present
from harborco.errors import InputError, suggest

MetricFunction = Callable[[PlayedTrial], Any]
OwnMetrics = Sequence[MetricFunction | str]
"""Functions, each given as itself or as `module:function`."""


def load_metrics(metrics: OwnMetrics) -> dict[str, MetricFunction]:
    """Return each function under its name, which becomes the name of its column."""
    named: dict[str, MetricFunction] = {}
    for given in [metrics] if isinstance(metrics, str) or callable(metrics) else metrics:
        function = _imported(given) if isinstance(given, str) else given
        name = given.rpartition(":")[2] if isinstance(given, str) else getattr(given, "__name__", "")
        if not (callable(function) and name.isidentifier()):
            raise InputError(f"a metric must be a function that has a name, as one made with `def` has, not {given!r}")
        if named.setdefault(name, function) is not function:
            raise InputError(f'two metrics are named "{name}". Rename one of them.')
    return named


def _imported(reference: str) -> MetricFunction:
    """Import `module:function`. The module may lie in the current folder."""
    module, _, name = reference.partition(":")
    module = module.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module.split("."), name)):
        raise InputError(f'the metric "{reference}" should be written as module:function, as in mine:asked_why')
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    try:
        loaded = import_module(module)
    except Exception as error:
        raise InputError(f'the module of the metric "{reference}" does not import: {_describe(error)}') from error
    function: MetricFunction | None = getattr(loaded, name, None)
    if not callable(function):
        hint = suggest(name, [each for each, value in vars(loaded).items() if callable(value)])
        raise InputError(f'{getattr(loaded, "__file__", module)} has no function "{name}". {hint}')
    return function


def own_columns(
    functions: Mapping[str, MetricFunction], trials: Iterable[PlayedTrial | None], taken: Collection[str]
) -> dict[str, Any]:
    """Return each function's column, with a value for each of the trials. None stands for one that is not complete."""
    if not functions:
        return {}
    for name in functions:
        if name in taken or name in ALL_MEASURES or name == "run":
            raise InputError(f'the metric "{name}" has the name of a factor or of one of our columns. Rename it.')
    values: dict[str, list[bool | float | None]] = {name: [] for name in functions}
    for trial in trials:
        for name, function in functions.items():
            values[name].append(_value(name, function, trial) if trial else None)
    return {name: _as_column(name, own) for name, own in values.items()}


def _value(name: str, function: MetricFunction, trial: PlayedTrial) -> bool | float | None:
    try:
        value = function(trial)
    except Exception as error:
        raise InputError(f'the metric "{name}" failed on trial {trial.id}: {_describe(error)}') from error
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value is None:
        return None
    if not isinstance(value, Real | Decimal) or math.isinf(value):
        raise InputError(
            f'the metric "{name}" returned {value!r:.80} for trial {trial.id}. It must return True or False, a finite '
            "number, or None where it does not apply."
        )
    return None if math.isnan(value) else float(value)


def _describe(error: Exception) -> str:
    """Return an error with the line of the user's code at which it arose, or from which it called a library."""
    calls = traceback.extract_tb(error.__traceback__)[1:]
    own = [call for call in calls if "importlib" not in call.filename]
    in_file = [f" ({call.filename}:{call.lineno})" for call in own if call.filename == own[0].filename]
    return f"{type(error).__name__}: {error}{in_file[-1] if in_file else ''}"


def _as_column(name: str, values: Sequence[bool | float | None]) -> Any:
    types = {type(value) for value in values if value is not None}
    if len(types) > 1:
        raise InputError(
            f'the metric "{name}" returned booleans for some trials and numbers for others. Return booleans for a '
            "rate, or numbers for a mean."
        )
    return pd.array(list(values), dtype="boolean") if types == {bool} else np.array(values, dtype=float)


def metric_of(column: "pd.Series[Any]", meaning: str = "") -> Metric:
    """Define a metric by its column: a rate if that holds booleans, and else a mean, with decimals to suit its size."""
    name = str(column.name)
    title = (name[:1].upper() + name[1:]).replace("_", " ")
    if pd.api.types.is_bool_dtype(column):
        return Metric(name, title, "rate", tested=True, meaning=meaning)
    size = np.abs(present(column)).max(initial=0) or 1
    return Metric(name, title, digits=max(1, 2 - math.ceil(math.log10(size))), tested=True, meaning=meaning)
