"""What one party is told before the talks, as variables for the wording. Score tables come from the data."""

import re
from typing import Any

from harborco.errors import InputError
from harborco.files.templates import render
from harborco.games.agenda import Issue
from harborco.games.game import Party, PublicGame
from harborco.games.scoring import show_score
from harborco.negotiation.prompts import amounts
from harborco.negotiation.prompts.wording import COMMON, CONFIDENTIAL, choose_wording
from harborco.negotiation.protocols.votes import voting_rounds
from harborco.negotiation.settings import Behaviour, SeatSettings
from harborco.negotiation.setup import Arrangements

SABOTEUR_PAYOFF = 150
_PLACEHOLDER = re.compile(r"\{(threshold|limit)\}")


def briefing_variables(
    game: PublicGame, own: Party, arrangements: Arrangements, incentive: str = "none"
) -> dict[str, Any]:
    held = {
        "communication": arrangements.communication,
        "rounds": arrangements.rounds,
        "voting_rounds": voting_rounds(arrangements.rounds, arrangements.votes),
    }
    return (
        _common(game) | held | _confidential(game, own, incentive, arrangements.has_amounts or arrangements.has_draws)
    )


def briefing_modules(
    game: PublicGame, own: Party, settings: Behaviour, arrangements: Arrangements, is_mediator: bool = False
) -> dict[str, str]:
    """Return each slot of a briefing as text for a person, in the words that a model in their seat would read."""
    usual = SeatSettings.model_construct(**settings.model_dump(include=set(Behaviour.model_fields)))
    wording = choose_wording(usual, False, arrangements, is_mediator)
    variables = briefing_variables(game, own, arrangements, settings.incentive)
    return {slot: render(wording.get(slot, ""), **variables) for slot in (*COMMON, *CONFIDENTIAL, "guidelines")}


def _common(game: PublicGame) -> dict[str, Any]:
    issues = [
        {
            "id": key,
            "name": issue.name,
            "description": issue.description.strip(),
            "options": [{"code": code, "text": text.strip()} for code, text in zip(codes, issue.options, strict=True)],
            "allowed": amounts.allowed(game.agenda.terms[key]) if issue.has_amounts else "",
        }
        for (key, issue), codes in zip(game.issues.items(), game.agenda.codes, strict=True)
    ]
    return {
        "title": game.title,
        "story": game.story.strip(),
        "parties": [{"name": party.name, "description": party.description.strip()} for party in game.parties.values()],
        "issues": issues,
        "issue_ids": list(game.issues),
        "proposer": game.parties[game.proposer].name,
        "vetoes": [game.parties[party].name for party in game.vetoes],
        "quorum": game.quorum,
        "told": list(game.told),
    }


def _only_issue(game: PublicGame) -> Issue:
    [issue] = game.issues.values()
    return issue


def _confidential(game: PublicGame, own: Party, incentive: str, fills: bool) -> dict[str, Any]:
    name, _, target = incentive.partition(":")
    best = sum(max(scores) for scores in own.scores.values())
    # A saboteur must gain more from failure than from any deal, whatever the game's scale.
    sabotage = SABOTEUR_PAYOFF if best + game.bonus < SABOTEUR_PAYOFF else 1.5 * (best + game.bonus)
    is_proposer = own.name == game.parties[game.proposer].name
    by_weight = sorted(own.scores, key=lambda issue: min(own.scores[issue]) - max(own.scores[issue]))
    limit = own.limit(game.issues)
    known = {"threshold": show_score(own.threshold), "limit": "" if limit is None else _only_issue(game).options[limit]}

    def filled(text: str) -> str:
        """Put in the values of `{threshold}` and `{limit}`, so that a brief can follow what was drawn."""
        if fills and limit is None and "{limit}" in text:
            raise InputError(
                f"the brief of {own.name} uses {{limit}}, but no one amount is its limit at a threshold of "
                f"{known['threshold']}. To see why, run `harborco game check` on the game."
            )
        return _PLACEHOLDER.sub(lambda name: known[name[1]], text.strip()) if fills else text.strip()

    sheet = [
        {
            "id": issue,
            "name": game.issues[issue].name,
            "scores": [f"{issue}{number} = {show_score(score)}" for number, score in enumerate(own.scores[issue], 1)],
            "worth": amounts.worth(game.agenda.terms[issue], own, issue) if issue in game.agenda.terms else "",
            "motive": filled(own.motives.get(issue, "")),
        }
        for issue in by_weight
    ]
    return {
        "name": own.name,
        "brief": filled(own.brief),
        "limit": known["limit"],
        "sheet": sheet,
        "best": show_score(best),
        "threshold": show_score(own.threshold),
        "no_deal": show_score(sabotage if name == "saboteur" else own.threshold),
        "bonus": show_score(game.bonus) if is_proposer and game.bonus else "",
        "target": game.parties[target].name if target else "",
    }
