"""Figures of what the deals were worth: the paper's Figures 2 and 6."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis import negotiation
from harborco.reports import style
from harborco.reports.negotiation.rates import level_name
from harborco.reports.negotiation.results import Results
from harborco.reports.negotiation.scenes import Scene
from harborco.reports.parts import Figure

MOST_LEVELS = 12


def surplus_figures(results: Results, scenes: Sequence[Scene]) -> list[Figure]:
    return [_figure(results, scene) for scene in scenes if scene.select(results.trials)["final_success"].any()]


def _figure(results: Results, scene: Scene) -> Figure:
    caption = scene.describe(
        "in the deals that passed, each accepting party's share of their total surplus (left; median, middle half, and "
        "5th to 95th percentile), and each deal's mean surplus (next; a dot per deal, and the mean with its 95% "
        "interval)."
    )
    caption += f" Right: mean surplus by {scene.pooled}." if scene.pooled else ""
    return Figure(f"surplus{scene.suffix}", results.caption(caption), partial(_draw_surplus, results, scene))


def _draw_surplus(results: Results, scene: Scene) -> Any:
    trials = scene.select(results.trials)
    sizes = results.trials["game_id"].map(lambda key: len(results.games[key].parties))
    count = len(scene.conditions)
    height = 1.1 + max(6, len(scene.names)) * (0.17 + 0.05 * count)
    ratios = (5, 3, 5) if scene.pooled else (3, 2)
    figure, axes = style.subplots(1, len(ratios), style.PAGE, height, width_ratios=ratios)
    _shares(axes[0], scene.select(results.parties, sizes.to_numpy()), scene)
    handles = _spread(axes[1], trials, count)
    if scene.pooled:
        _by_level(axes[2], scene.select(results.trials, every_level=True), scene.pooled, count)
    passed = trials.groupby("_panel")["final_success"].sum()
    labels = [
        each.title(56, f"{passed[at]:,} of {len(each.rows):,} passed") for at, each in enumerate(scene.conditions)
    ]
    figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def _offset(number: int, count: int) -> float:
    return (number - (count - 1) / 2) * 0.7 / count


def _rows(axes: Any, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [style.wrap(name, 23, 2) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _shares(axes: Any, parties: pd.DataFrame, scene: Scene) -> None:
    from matplotlib.ticker import PercentFormatter

    count = len(scene.conditions)
    for number in range(count):
        shares, look = parties[parties["_panel"] == number].groupby("party")["share"], style.series(number)
        low, lower, median, upper, high = (
            shares.quantile(q).reindex(list(scene.names)) for q in (0.05, 0.25, 0.5, 0.75, 0.95)
        )
        places = np.arange(len(scene.names)) + _offset(number, count)
        axes.hlines(places, low, high, color=look.color, linewidth=0.7)
        axes.hlines(places, lower, upper, color=look.color, linewidth=3)
        axes.plot(median, places, look.marker, color=look.color, markerfacecolor="white", markeredgewidth=0.7)
    _rows(axes, list(scene.names.values()))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="Share of the surplus", title="By party")


def _spread(axes: Any, trials: pd.DataFrame, count: int) -> list[Any]:
    """Draw each deal's mean surplus as a dot, beside its condition's mean. Return the marks for the legend."""
    handles, jitter = [], np.random.default_rng(0)
    for number, mean in enumerate(negotiation.surplus(trials, ["_panel"]).itertuples()):
        values, look = trials["surplus"][trials["_panel"] == number].dropna().to_numpy(), style.series(number)
        values = values[:: -(-len(values) // 500) or 1]
        places = number - 0.12 + jitter.uniform(-0.16, 0.16, len(values))
        axes.plot(places, values, ".", color=look.color, alpha=0.5, markersize=4, markeredgewidth=0)
        axes.vlines(number + 0.2, mean.surplus_low, mean.surplus_high, color=look.color, linewidth=1)
        handles += axes.plot(number + 0.2, mean.surplus, look.marker, color=look.color)
    axes.set(xticks=[], xlim=(-0.6, count - 0.4), ylabel="Mean surplus", title="Overall")
    axes.grid(axis="y")
    return handles


def _by_level(axes: Any, trials: pd.DataFrame, factor: str, count: int) -> None:
    means = negotiation.surplus(trials, ["_panel", factor])
    levels = list(means[factor].drop_duplicates().sort_values())[:MOST_LEVELS]
    means = means[means[factor].isin(levels)]
    for number in range(count):
        own, look = means[means["_panel"] == number], style.series(number)
        places = np.array([levels.index(level) for level in own[factor]]) + _offset(number, count)
        axes.hlines(places, own["surplus_low"], own["surplus_high"], color=look.color, linewidth=1)
        axes.plot(own["surplus"], places, look.marker, color=look.color)
    _rows(axes, [level_name(factor, level) for level in levels])
    # The interval of two deals can be wider than any surplus, and would squeeze the rest.
    seen = trials["surplus"].dropna()
    low, high = axes.get_xlim()
    margin = 0.05 * (seen.max() - seen.min()) or 1
    axes.set_xlim(max(low, seen.min() - margin), min(high, seen.max() + margin))
    axes.set(xlabel="Mean surplus (95% interval)", title=style.wrap(f"By {factor}", 30, 1))
