"""The fields in which a person builds a deal: what they offer, what they hold for a deal, and how they are read.

A listed option is sent as its code. A range is sent as an amount, and a split as one amount for each party.
"""

from typing import Any

from harborco.errors import InputError
from harborco.games.agenda import Agenda, Deal
from harborco.games.game import Party, PublicGame
from harborco.games.numbers import exact
from harborco.games.scoring import show_score
from harborco.games.terms import RangeTerms, SplitTerms, Terms
from harborco.negotiation.prompts.amounts import allowed
from harborco.web.pages import Form, typed

MOST_CHOICES = 7
"""A range with more amounts than this is typed, and not chosen from a row."""


def _field(issue: str, party: str = "") -> str:
    return f"issue-{issue}-{party}" if party else f"issue-{issue}"


def is_typed(terms: Terms | None) -> bool:
    return isinstance(terms, SplitTerms) or (terms is not None and len(terms.texts) > MOST_CHOICES)


def issue_fields(game: PublicGame, seat: str, own: Party, opening: Deal | None) -> list[dict[str, Any]]:
    """Return each issue's part of the builder. An opening deal is set, so it leaves one choice for each issue."""
    parts = []
    for position, (key, issue) in enumerate(game.issues.items()):
        terms, part = game.agenda.terms.get(key), {"id": key, "name": issue.name, "field": _field(key)}
        if terms and is_typed(terms) and not opening:
            parts.append(part | _typed_fields(key, terms, seat))
            continue
        choices = [
            option_in_words(game, position, option, seat) | {"points": own.scores[key][option]}
            for option in ([opening[position]] if opening else range(len(issue.options)))
        ]
        parts.append(part | {"choices": choices, "is_row": bool(terms and not opening)})
    return parts


def option_in_words(game: PublicGame, position: int, option: int, reader: str) -> dict[str, Any]:
    """Return an option of the issue at this position as a seat is shown it. An amount has no `code`."""
    key = game.agenda.issues[position]
    issue = game.issues[key]
    if terms := game.agenda.terms.get(key):
        return {"code": None, "issue": issue.name, "text": terms.show(option, reader)}
    return {"code": game.agenda.codes[position][option], "issue": issue.name, "text": issue.options[option]}


def _typed_fields(issue: str, terms: Terms, seat: str) -> dict[str, Any]:
    """Return the boxes of a range or a split, and a slider if one number settles it."""
    if isinstance(terms, RangeTerms):
        boxes, span = {_field(issue): "Amount"}, (terms.range.start, terms.range.end, terms.range.step)
    else:
        assert isinstance(terms, SplitTerms)
        boxes = {_field(issue, party): f"For {'you' if party == seat else name}" for party, name in terms.names.items()}
        span = (0, terms.split.total, terms.split.step)
    slider = dict(zip(("min", "max", "step"), (f"{exact(number):f}" for number in span), strict=True))
    slid = _field(issue, seat) if _field(issue, seat) in boxes else next(iter(boxes))
    return {
        "boxes": boxes,
        "allowed": allowed(terms),
        "can_be_negative": span[0] < 0,
        "slider": slider | {"data-for": slid} if len(boxes) <= 2 else None,
    }


def filled_in(agenda: Agenda, deal: Deal) -> dict[str, str]:
    """Return what each field holds when the builder is set to this deal."""
    values: dict[str, str] = {}
    for issue, codes, option in zip(agenda.issues, agenda.codes, deal, strict=True):
        terms = agenda.terms.get(issue)
        values |= _amounts(issue, terms, option) if terms else {_field(issue): codes[option]}
    return values


def _amounts(issue: str, terms: Terms, option: int) -> dict[str, str]:
    if isinstance(terms, SplitTerms):
        shares = zip(terms.names, terms.divisions[option], strict=True)
        return {_field(issue, party): terms.split.show(share) for party, share in shares}
    return {_field(issue): terms.show(option)}


def built_deal(form: Form, agenda: Agenda) -> Deal:
    """Return the deal that the fields hold. Raise `InputError` unless they settle every issue."""
    codes = [
        codes[_read_amount(form, issue, agenda.terms[issue])] if issue in agenda.terms else form.get(_field(issue))
        for issue, codes in zip(agenda.issues, agenda.codes, strict=True)
    ]
    return agenda.from_codes(filter(None, codes))


def _read_amount(form: Form, issue: str, terms: Terms) -> int:
    if not isinstance(terms, SplitTerms):
        return terms.read(typed(form, _field(issue), "amount"))
    shares = {name: text for party, name in terms.names.items() if (text := typed(form, _field(issue, party), "share"))}
    if not shares:
        raise InputError(f"the deal does not say who gets how much of {terms.name}")
    for name, text in shares.items():
        if [mention["party"] for mention in terms.mentions(text)] != [None]:
            raise InputError(f'the share of {terms.name} for {name} should be one number, not "{text:.40}"')
    return terms.read("; ".join(f"{text} for {name}" for name, text in shares.items()))


def reading(form: Form, game: PublicGame, seat: str, sheet: Party | None) -> dict[str, Any]:
    """Return how the boxes of the form's `issue` would be read, and what that scores on the sheet, if there is one.

    The page asks this while a person types, so that its total never rests on another reading than their move does.
    """
    issue = form.get("issue", "")
    if not (terms := game.agenda.terms.get(issue)):
        return {}
    try:
        option = _read_amount(form, issue, terms)
    except InputError as error:
        return {"problem": f"That cannot be sent: {str(error).removesuffix('.')}."}
    return {
        "text": terms.show(option, seat),
        "fields": _amounts(issue, terms, option),
        "slider": _slider_position(terms, option, seat),
        "points": show_score(sheet.scores[issue][option]) if sheet else None,
    }


def _slider_position(terms: Terms, option: int, seat: str) -> float:
    if isinstance(terms, RangeTerms):
        return float(exact(terms.range.start) + option * exact(terms.range.step))
    assert isinstance(terms, SplitTerms)
    shares = terms.divisions[option]
    return float(dict(zip(terms.names, shares, strict=True)).get(seat, shares[0]))
