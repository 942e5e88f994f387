"""Figures of what the deals were worth: the paper's Figures 2 and 6, and final deals against the Pareto front."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from harborco.analysis import negotiation
from harborco.analysis.negotiation.scoring import Array
from harborco.games.game import Game
from harborco.games.pareto import undominated
from harborco.games.space import MAX_FRONT, DealSpace
from harborco.reports import style
from harborco.reports.negotiation.rates import level_name
from harborco.reports.negotiation.results import Results
from harborco.reports.negotiation.scenes import Scene
from harborco.reports.parts import Figure

MOST_LEVELS = 12
MOST_DEALS_DRAWN = 5000
_BACKGROUND = "#D0D0D0"


def surplus_figures(results: Results, scenes: Sequence[Scene]) -> list[Figure]:
    figures = []
    for scene in scenes:
        if scene.select(results.trials)["final_success"].any():
            text = (
                "in the deals that passed, each accepting party's share of their total surplus (left; median, middle "
                "half, and 5th to 95th percentile), and each deal's mean surplus (next; a dot per deal, and the mean "
                "with its 95% interval)."
            )
            caption = scene.describe(text) + f" Right: mean surplus by {scene.pooled}." * bool(scene.pooled)
            figures.append(
                Figure(f"surplus{scene.suffix}", results.caption(caption), partial(_draw_surplus, results, scene))
            )
    return figures


def _draw_surplus(results: Results, scene: Scene) -> Any:
    trials, sizes = (
        scene.select(results.trials),
        results.trials["game_id"].map(lambda key: len(results.games[key].parties)),
    )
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
        f"{style.wrap(each.label, 44, 2)} ({passed[number]:,} of {len(each.rows):,} passed)"
        for number, each in enumerate(scene.conditions)
    ]
    figure.legend(handles, labels, loc="outside lower center", ncols=2)
    return figure


def _offset(number: int, count: int) -> float:
    return (number - (count - 1) / 2) * 0.7 / count


def _rows(axes: Any, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [style.wrap(name, 20, 2) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _shares(axes: Any, parties: pd.DataFrame, scene: Scene) -> None:
    from matplotlib.ticker import PercentFormatter

    count = len(scene.conditions)
    for number in range(count):
        shares, look = parties[parties["_panel"] == number].groupby("party")["share"], style.series(number)
        low, lower, median, upper, high = (
            shares.quantile(q).reindex(scene.names) for q in (0.05, 0.25, 0.5, 0.75, 0.95)
        )
        places = np.arange(len(scene.names)) + _offset(number, count)
        axes.hlines(places, low, high, color=look.color, linewidth=0.7)
        axes.hlines(places, lower, upper, color=look.color, linewidth=3)
        axes.plot(median, places, look.marker, color=look.color, markerfacecolor="white", markeredgewidth=0.7)
    _rows(axes, list(scene.names.values()))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="Share of the surplus", title="By party")


def _spread(axes: Any, trials: pd.DataFrame, count: int) -> list[Any]:
    """Returns each condition's mark, for the legend."""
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


def pareto_figures(results: Results, scenes: Sequence[Scene]) -> list[Figure]:
    """Generated games have no front in common."""
    scenes = [each for each in scenes if not each.generated and each.select(results.trials)["final_deal"].count()]
    if not scenes:
        return []
    caption = (
        "Final proposals among the game's deals (grey), by the proposer's score and the mean score of the others. A "
        "mark's area shows its share of a condition's trials, and it is filled if the deal passed. The line is the "
        "Pareto front of these two axes. A deal below it can still be efficient among all the parties."
    )
    if any(scene.game.agenda.deal_count > MOST_DEALS_DRAWN for scene in scenes):
        caption += f" Of a larger game, {MOST_DEALS_DRAWN:,} random deals are drawn."
    return [Figure("pareto-front", results.caption(caption), partial(_draw_fronts, results, scenes))]


def _draw_fronts(results: Results, scenes: Sequence[Scene]) -> Any:
    columns = 2 if len(scenes) in (2, 4) else min(len(scenes), 3)
    rows, width = -(-len(scenes) // columns), style.PAGE if columns > 1 else style.COLUMN
    figure, grid = style.subplots(rows, columns, width, rows * (3.2 if columns < 3 else 2.8), squeeze=False)
    for axes, scene in zip(grid.flat, scenes, strict=False):
        _space(axes, scene.game)
        _finals(axes, scene.select(results.trials), scene, 44 if columns < 3 else 32)
        proposer = scene.game.parties[scene.game.rules.proposer].name
        axes.set(xlabel=f"Score of {style.wrap(proposer, 26, 1)}", ylabel="Mean score of the others")
        axes.set_title(style.wrap(scene.title, 92 // max(columns, 2)))
    for axes in grid.flat[len(scenes) :]:
        axes.remove()
    return figure


def _plane(game: Game, deals: Array) -> Array:
    """The proposer's score, and the mean of the others'."""
    scores = game.table.scores(deals)
    own = scores[game.public.voting.proposer]
    return np.array([own, (scores.sum(axis=0) - own) / (len(scores) - 1)])


def _space(axes: Any, game: Game) -> None:
    sizes = game.agenda.sizes
    if game.agenda.deal_count <= MOST_DEALS_DRAWN:
        deals = DealSpace(game).deals(np.arange(game.agenda.deal_count))
    else:
        deals = np.random.default_rng(0).integers(sizes, size=(MOST_DEALS_DRAWN, len(sizes)))
    axes.plot(*_plane(game, deals), ".", color=_BACKGROUND, markersize=3, markeredgewidth=0, rasterized=True)
    if (front := _front(game)) is not None:
        axes.plot(*front, color=style.INK, linewidth=0.7, zorder=2)


def _front(game: Game) -> Array | None:
    """Built up issue by issue, since part of an efficient deal is efficient too. That suits games of any size."""
    front, proposer = np.zeros((2, 1), dtype=np.int64), game.public.voting.proposer
    for points in game.table.by_issue:
        if front.shape[1] * points.shape[1] > MAX_FRONT:
            return None
        options = np.array([points[proposer], points.sum(axis=0) - points[proposer]])
        sums = np.unique((front[:, :, None] + options[:, None, :]).reshape(2, -1), axis=1)
        front = sums[:, undominated(sums)]
    return front / game.table.unit / np.array([[1], [len(game.parties) - 1]])


def _finals(axes: Any, trials: pd.DataFrame, scene: Scene, letters: int) -> None:
    from matplotlib.colors import to_rgba
    from matplotlib.lines import Line2D

    handles = []
    for number, condition in enumerate(scene.conditions):
        own, look = trials[trials["_panel"] == number], style.series(number)
        finals = own.value_counts(["final_deal", "final_success"]).head(MOST_DEALS_DRAWN).reset_index()
        handles.append(Line2D([], [], color=look.color, marker=look.marker, linestyle="none"))
        if len(finals):
            places = _plane(scene.game, np.array(list(map(scene.game.agenda.parse, finals["final_deal"]))))
            fills = [to_rgba(look.color, 0.55 * passed) for passed in finals["final_success"]]
            areas = np.maximum(5, 260 * finals["count"] / len(condition.rows))
            axes.scatter(
                *places, areas, facecolors=fills, marker=look.marker, edgecolors=look.color, linewidths=0.6, zorder=3
            )
    labels = [style.wrap(each.label, letters, 2) for each in scene.conditions]
    axes.legend(
        handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, -0.2),
        borderaxespad=0,
        ncols=1 + (max(map(len, labels)) < letters / 2 - 3),
    )
