"""A picture of a game: where its deals lie, and who is aligned with whom."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from harborco.errors import InputError
from harborco.games.game import Game
from harborco.games.space import DealSpace
from harborco.reports import style

SOLUTION_NAMES = {
    "nash": "Nash",
    "kalai_smorodinsky": "Kalai-Smorodinsky",
    "egalitarian": "Egalitarian",
    "max_welfare": "Most welfare",
}
MOST_DOTS = 5000
"""Of a larger game, a seeded sample is drawn."""
Alignment = Mapping[str, Mapping[str, float | None]]


def plot_game(space: DealSpace, solutions: Mapping[str, str], alignment: Alignment, extension: str) -> bytes:
    """The content of an image file. `solutions` holds deals, as they are written, by the solution's name."""
    if (kind := extension.lower().removeprefix(".")) not in ("png", "pdf", "svg"):
        raise InputError("the plot's name must end in .png, .pdf or .svg")
    content = io.BytesIO()
    with style.house_style():
        figure, (left, right) = style.subplots(1, 2, style.PAGE, 3.4, width_ratios=[1.35, 1])
        _draw_deals(left, space, solutions)
        _draw_alignment(right, [party.name for party in space.game.parties.values()], alignment)
        figure.legend(loc="outside lower center", ncols=5)
        figure.savefig(content, format=kind)
    return content.getvalue()


def plane(game: Game, deals: Any) -> Any:
    """Where deals stand in a figure: at the proposer's score, and the mean of the others'."""
    scores = game.score_table.scores(deals)
    own = scores[game.public.voting.proposer]
    return np.array([own, (scores.sum(axis=0) - own) / (len(scores) - 1)])


def _draw_deals(axes: Any, space: DealSpace, solutions: Mapping[str, str]) -> None:
    game, place = space.game, partial(plane, space.game)
    numbers = np.random.default_rng(0).choice(space.size, min(space.size, MOST_DOTS), replace=False)
    deals = space.deals(numbers)
    verdict, size = game.vote(deals), 12 if len(deals) < 1000 else 4
    groups = {
        "Fails": (~verdict.passes, "#C4C4C4", "o"),
        "Passes": (verdict.passes & ~verdict.unanimous, style.COLOURS[5], "s"),
        "Unanimous": (verdict.unanimous, style.COLOURS[6], "D"),
    }
    for label, (chosen, colour, marker) in groups.items():
        axes.scatter(*place(deals[chosen]), size, colour, marker=marker, linewidths=0, label=label)
    if space.passing_front is not None:
        efficient = deals[np.isin(numbers, space.passing_front)]
        axes.scatter(*place(efficient), size / 8, style.COLOURS[4], linewidths=0, label="Efficient and passing")
    for (name, deal), marker in zip(solutions.items(), "o^vs"[-len(solutions) :], strict=False):
        look = {"facecolors": "none", "edgecolors": style.COLOURS[1], "linewidths": 0.9, "marker": marker}
        axes.scatter(*place(game.agenda.parse(deal)), 70, label=SOLUTION_NAMES[name], **look)
    party = game.parties[game.rules.proposer]
    axes.axvline(party.threshold, color=style.GREY, linestyle=":", linewidth=0.8, label="Proposer's threshold")
    title = f"All {space.size:,} deals" if len(deals) == space.size else f"{len(deals):,} of {space.size:,} deals"
    title += ", at the file's typical values" if game.draws else ""
    axes.set(title=title, xlabel=f"Score of {style.wrap(party.name, 40, 1)}, the proposer")
    others = [other for other in game.parties.values() if other is not party]
    if len(others) == 1:
        axes.axhline(others[0].threshold, color=style.GREY, linestyle="--", linewidth=0.8, label="Other's threshold")
    axes.set_ylabel(
        "Mean score of the other parties" if others[1:] else f"Score of {style.wrap(others[0].name, 40, 1)}"
    )


def _draw_alignment(axes: Any, names: list[str], alignment: Alignment) -> None:
    values = np.array([list(row.values()) for row in alignment.values()], dtype=float)
    np.fill_diagonal(values, np.nan)
    image = axes.imshow(values, cmap=style.DIVERGING, vmin=-1, vmax=1)
    labels, size = [style.wrap(name, 22, 1) for name in names], min(7, 110 / len(names))
    axes.set_xticks(range(len(names)), labels, rotation=45, ha="right", rotation_mode="anchor", fontsize=size)
    axes.set_yticks(range(len(names)), labels, fontsize=size)
    axes.set_title("Correlation of scores")
    axes.spines[:].set_visible(False)
    if len(names) > 8:
        axes.figure.colorbar(image, shrink=0.6)
        return
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            text = f"{round(value, 1) + 0:.1f}".replace("-", "−")
            axes.text(column, row, text, ha="center", va="center", fontsize=6, color="w" if abs(value) > 0.6 else "k")
