"""The calls that a negotiation will make, with placeholders for what is yet to be said."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from harborco.negotiation.agents.seating import draw_system_prompt, prompter_for
from harborco.negotiation.protocols import open_talks
from harborco.negotiation.protocols.talks import Talks
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Move, View
from harborco.trials.agents import describe_agent
from harborco.trials.kind import ExpectedCall
from harborco.trials.session import Session

# Rough shares of a whole reply, for estimating the length of later prompts.
ANSWER_SHARE, PLAN_SHARE, APPRAISAL_SHARE = 0.3, 0.2, 0.2
_SPEECH, _PLAN, _APPRAISAL = "[what it says]", "[its notes]", "[its appraisal]"


def exact_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    """Yield every call of a trial, each with its own prompt."""
    talks = open_talks(setup, session)
    for speaker in _model_turns(setup, talks):
        yield from _expected_calls(speaker, setup, talks, session)


def rough_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    """Yield as many calls as `exact_calls`, but in a long game let one prompt stand for several.

    With `window: all`, writing out every prompt would take time and memory that grow with the square of the rounds. So
    a party's turns are cut into stretches, and the prompt of a stretch's middle turn is counted for each of its turns.
    """
    talks = open_talks(setup, session)
    stretch = 1 + 2 * (setup.rounds // 25)  # odd, so that it has a middle, and 1 in games of usual length
    played: dict[str, int] = defaultdict(int)
    latest: dict[str, list[ExpectedCall]] = {}
    standing_for = []
    for speaker in _model_turns(setup, talks):
        if played[speaker] % stretch == 0:
            latest[speaker] = []
        if played[speaker] % stretch in (0, stretch // 2):  # the first turn serves for a stretch that is cut short
            latest[speaker][:] = _expected_calls(speaker, setup, talks, session)
        played[speaker] += 1
        standing_for.append(latest[speaker])
    return chain.from_iterable(standing_for)


def _model_turns(setup: NegotiationSetup, talks: Talks) -> Iterator[str]:
    """Play the talks to their end with placeholders, and yield the seat whenever a model is to move."""
    while (speaker := talks.next_seat) is not None:
        seat, notes = setup.seats[speaker], {}
        if describe_agent(seat.agent).reads_prompts:
            yield speaker
            notes = {"plan": _PLAN} | ({"appraisal": _APPRAISAL} if "appraisal" in seat.wording else {})
        talks.apply(Move(_SPEECH, setup.game.opening, notes))


def _expected_calls(speaker: str, setup: NegotiationSetup, talks: Talks, session: Session) -> Iterator[ExpectedCall]:
    prompter = prompter_for(speaker, setup.seats[speaker], setup, session)
    system, view = draw_system_prompt(speaker, prompter, setup, session), talks.view(speaker)
    title = f"{speaker}, turn {view.turn}"
    earlier = _replies_quoted(view)
    if "appraisal" in prompter.seat.wording:
        yield ExpectedCall(f"{title}, appraisal", prompter.appraisal(view, system), earlier, APPRAISAL_SHARE)
        view, earlier = view._replace(feelings=(*view.feelings, _APPRAISAL)), earlier + APPRAISAL_SHARE
    advice = ""
    if prompter.seat.advisor and view.opening is None:
        advice, earlier = "[the analyst's notes]", earlier + ANSWER_SHARE
    yield ExpectedCall(title, prompter.move(view, system, advice), earlier)


def _replies_quoted(view: View) -> float:
    """Return how many whole replies' worth of text the view's placeholders stand for."""
    answers = sum(turn.text == _SPEECH for turn in view.turns)
    plan = PLAN_SHARE if view.plan == _PLAN else 0
    return ANSWER_SHARE * answers + plan + APPRAISAL_SHARE * view.feelings.count(_APPRAISAL)
