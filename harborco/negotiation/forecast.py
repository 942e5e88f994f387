"""The calls that a negotiation will make, with placeholders for what is yet to be said."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from harborco.negotiation.agents.seating import draw_system_prompt, prompter_for
from harborco.negotiation.protocols.talks import Table
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Move
from harborco.trials.agents import describe_agent
from harborco.trials.kind import ExpectedCall
from harborco.trials.session import Session

# Rough shares of a whole reply, for estimating the length of later prompts.
ANSWER_SHARE, PLAN_SHARE, APPRAISAL_SHARE = 0.3, 0.2, 0.2
_SPEECH, _PLAN, _APPRAISAL = "[what it says]", "[its notes]", "[its appraisal]"


def exact_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    table = Table.draw(setup, session.random("order"))
    for speaker in _model_turns(setup, table):
        yield from _expected_calls(speaker, setup, table, session)


def rough_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    """In a long game, the middle turn of each stretch of a party's turns stands for the whole stretch.

    With `window: all`, writing out every prompt would take time and memory that grow with the square of the rounds.
    """
    table = Table.draw(setup, session.random("order"))
    stretch = 1 + 2 * (setup.rounds // 25)  # odd, so that it has a middle, and 1 in games of usual length
    played: dict[str, int] = defaultdict(int)
    latest: dict[str, list[ExpectedCall]] = {}
    standing_for = []
    for speaker in _model_turns(setup, table):
        if played[speaker] % stretch == 0:
            latest[speaker] = []
        if played[speaker] % stretch in (0, stretch // 2):  # the first turn serves for a stretch that is cut short
            latest[speaker][:] = _expected_calls(speaker, setup, table, session)
        played[speaker] += 1
        standing_for.append(latest[speaker])
    return chain.from_iterable(standing_for)


def _model_turns(setup: NegotiationSetup, table: Table) -> Iterator[str]:
    """Plays placeholders to the end, and pauses whenever a model is to speak."""
    for speaker in table.order[len(table.turns) :]:
        seat, notes = setup.seats[speaker], {}
        if describe_agent(seat.agent).reads_prompts:
            yield speaker
            notes = {"plan": _PLAN} | ({"appraisal": _APPRAISAL} if "appraisal" in seat.wording else {})
        table.add(speaker, Move(_SPEECH, setup.game.opening, notes))


def _expected_calls(speaker: str, setup: NegotiationSetup, table: Table, session: Session) -> Iterator[ExpectedCall]:
    prompter = prompter_for(speaker, setup.seats[speaker], setup)
    system, view = draw_system_prompt(speaker, prompter, setup, session), table.view_for(speaker)
    title = f"{speaker}, turn {view.turn}"
    answers, feelings = sum(turn.text == _SPEECH for turn in view.turns), view.feelings.count(_APPRAISAL)
    earlier = ANSWER_SHARE * answers + PLAN_SHARE * (view.plan == _PLAN) + APPRAISAL_SHARE * feelings
    if "appraisal" in prompter.seat.wording:
        yield ExpectedCall(f"{title}, appraisal", prompter.appraisal(view, system), earlier, APPRAISAL_SHARE)
        view, earlier = view._replace(feelings=(*view.feelings, _APPRAISAL)), earlier + APPRAISAL_SHARE
    advice = "[the analyst's notes]" if prompter.seat.advisor and view.opening is None else ""
    yield ExpectedCall(title, prompter.move(view, system, advice), earlier + ANSWER_SHARE * bool(advice))
