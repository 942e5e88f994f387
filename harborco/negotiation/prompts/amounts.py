"""Ranges and splits in the words of a briefing. They are described by their numbers, and never listed as options."""

from itertools import pairwise

from harborco.games.game import Party, PublicGame
from harborco.games.scoring import show_score
from harborco.games.terms import RangeTerms, SplitTerms, Terms


def allowed(terms: Terms) -> str:
    """Return a sentence that says which amounts a deal can have."""
    if isinstance(terms, RangeTerms):
        return (
            f"Any amount from {terms.texts[0]} to {terms.texts[-1]}, in steps of {terms.range.show(terms.range.step)}."
        )
    assert isinstance(terms, SplitTerms)
    split = terms.split
    total = f"{split.show(split.total)} {split.unit}" if split.unit[:1].isalpha() else split.show(split.total)
    steps = "whole units" if split.step == 1 else f"steps of {split.show(split.step)}"
    return f"The parties divide {total} among them, in {steps}. The shares must add up to {split.show(split.total)}."


def worth(terms: Terms, own: Party, issue: str) -> str:
    """Return a sentence that says what the amounts score for a party."""
    written = own.written.get("scores", {}).get(issue)
    if written is None:  # A mediator has no stake.
        return ""
    if isinstance(terms, SplitTerms):
        share = terms.split.show(terms.split.step)
        return f"{show_score(written * terms.split.step)} for each {'one' if share == '1' else share} that you get"
    assert isinstance(terms, RangeTerms)
    points = ", ".join(f"{show_score(score)} at {terms.range.show(float(at))}" for at, score in written.items())
    changes = {round(later - earlier, 6) for earlier, later in pairwise(own.scores[issue])}
    if len(changes) > 1:
        return f"{points}, and in a straight line between these amounts"
    change, step = changes.pop(), terms.range.show(terms.range.step)
    if not change:
        return f"{show_score(own.scores[issue][0])}, whatever the amount"
    return f"{points}. Each {step} more {'adds' if change > 0 else 'takes off'} {show_score(abs(change))}"


def deal_form(game: PublicGame, as_json: bool) -> str:
    """Return the words that tell a model how to write a deal."""
    parts = []
    for issue in game.agenda.issues:
        terms = game.agenda.terms.get(issue)
        value = "[amount]" if terms else f"[option code of issue {issue}]"
        if isinstance(terms, SplitTerms):
            value = ", ".join(f"[amount] for {name}" for name in terms.names.values())
        if as_json:
            parts.append(f'"{terms.name if terms else issue}": "{value}"')
        else:
            parts.append(f"{terms.name}: {value}" if terms else value)
    form = f"{{{', '.join(parts)}}}" if as_json else f'"{"; ".join(parts)}"'
    return f"a value for every issue, in the form {form}"
