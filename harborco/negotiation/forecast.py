"""The calls that a negotiation will make if it runs as long as it can, with placeholders for what is yet to be said."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from harborco.negotiation.agents.calculator import calculator_for
from harborco.negotiation.agents.seating import draw_system_prompt, prompter_for
from harborco.negotiation.protocols.talks import Step, Talks
from harborco.negotiation.setup import NegotiationSetup
from harborco.negotiation.view import Move, View
from harborco.trials.kind import ExpectedCall
from harborco.trials.session import Session
from harborco.trials.tool_use import with_tool_rounds
from harborco.trials.tools import tools_by_name

# Rough shares of a whole reply, for estimating the length of later prompts.
ANSWER_SHARE, PLAN_SHARE, APPRAISAL_SHARE, MESSAGE_SHARE = 0.3, 0.2, 0.2, 0.15
_SPEECH, _PLAN, _APPRAISAL, _MESSAGE = "[what it says]", "[its notes]", "[its appraisal]", "[its message]"

Script = Callable[[Step, Talks], Move]


def exact_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    """Yield every call of the longest trial, each with its own prompt."""
    talks, certain = setup.open_talks(session), _fewest_model_turns(setup, session)
    for number, speaker in enumerate(_model_turns(setup, talks, _drag_on)):
        yield from _in_turn(_expected_calls(speaker, setup, talks, session), is_certain=number < certain)


def rough_calls(setup: NegotiationSetup, session: Session) -> Iterator[ExpectedCall]:
    """Yield as many calls as `exact_calls`, but in a long game let one prompt stand for several.

    With `window: all`, writing out every prompt would take time and memory that grow with the square of the rounds. So
    a party's turns are cut into stretches, and the prompt of a stretch's middle turn is counted for each of its turns.
    """
    talks, certain = setup.open_talks(session), _fewest_model_turns(setup, session)
    stretch = 1 + 2 * (setup.rounds // 25)  # It is odd, so that it has a middle, and 1 in games of usual length.
    played: dict[str, int] = defaultdict(int)
    latest: dict[str, list[ExpectedCall]] = {}
    standing_for = []
    for speaker in _model_turns(setup, talks, _drag_on):
        if played[speaker] % stretch == 0:
            latest[speaker] = []
        if played[speaker] % stretch in (0, stretch // 2):  # The first turn serves for a stretch that is cut short.
            latest[speaker][:] = _expected_calls(speaker, setup, talks, session)
        played[speaker] += 1
        standing_for.append(latest[speaker])
    return (call for number, calls in enumerate(standing_for) for call in _in_turn(calls, is_certain=number < certain))


def _in_turn(calls: Iterable[ExpectedCall], is_certain: bool) -> Iterable[ExpectedCall]:
    """Return a turn's calls, of which none is certain if the talks may end before that turn."""
    return calls if is_certain else (call._replace(certain=False) for call in calls)


def _fewest_model_turns(setup: NegotiationSetup, session: Session) -> int:
    return sum(1 for _ in _model_turns(setup, setup.open_talks(session), _end_soon))


def _model_turns(setup: NegotiationSetup, talks: Talks, script: Script) -> Iterator[str]:
    """Play the talks to their end with the script's moves, and yield the seat whenever a model is to move."""
    while (speaker := talks.next_seat) is not None:
        turn, seat, notes, messages = len(talks.turns), setup.seats[speaker], {}, {}
        if seat.described.reads_prompts:
            yield speaker
            notes = {"plan": _PLAN} | ({"appraisal": _APPRAISAL} if "appraisal" in seat.wording else {})
            messages = dict.fromkeys(talks.recipients(speaker, turn)[:1], _MESSAGE)
        talks.apply(replace(script(talks.schedule[turn], talks), text=_SPEECH, messages=messages, notes=notes))


def _end_soon(step: Step, talks: Talks) -> Move:
    """Return the move that ends the talks soonest: passing the first vote, or walking away."""
    if step.task == "vote":
        return Move(act="accept")
    return Move(act="walk_away") if step.task == "bargain" else Move(deal=talks.game.opening)


def _drag_on(step: Step, talks: Talks) -> Move:
    """Return the move that makes the talks longest: failing every vote, and leaving the proposer's offer open.

    Where a bonus adds a vote to a struck deal, the offer is accepted in the last round, by as few parties as it takes.
    """
    game, last = talks.game.public, talks.schedule[-1]
    if step.task == "vote":
        return Move(act="reject")
    if step.task != "bargain" or step.seat == game.proposer:
        return Move(deal=talks.game.opening)
    needed = dict.fromkeys((game.proposer, *game.vetoes, last.seat))
    coalition = list(needed | dict.fromkeys(game.parties))[: max(game.quorum, len(needed))]
    accepts = game.bonus and step.round == last.round and step.seat in coalition
    return Move(deal=talks.game.opening if accepts else None)


def _expected_calls(speaker: str, setup: NegotiationSetup, talks: Talks, session: Session) -> Iterator[ExpectedCall]:
    prompter = prompter_for(speaker, setup.seats[speaker], setup, session)
    system, view = draw_system_prompt(speaker, prompter, setup, session), talks.view(speaker)
    title = f"{speaker}, turn {view.turn}"
    earlier = _replies_quoted(view)
    if prompter.seat.described.runs_users_code:  # What it will ask is not known, so one built-in move stands for that.
        yield ExpectedCall(title, prompter.move(view, system), earlier)
        return
    if "appraisal" in prompter.seat.wording:
        yield ExpectedCall(f"{title}, appraisal", prompter.appraisal(view, system), earlier, APPRAISAL_SHARE)
        view, earlier = view._replace(feelings=(*view.feelings, _APPRAISAL)), earlier + APPRAISAL_SHARE
    advice = ""
    if prompter.seat.advisor and view.opening is None:
        advice, earlier = "[the analyst's notes]", earlier + ANSWER_SHARE
    move, tools = ExpectedCall(title, prompter.move(view, system, advice), earlier), calculator_for(prompter.seat, view)
    yield from with_tool_rounds(move, tools_by_name(tools), prompter.seat.tool_rounds) if tools else [move]


def _replies_quoted(view: View) -> float:
    """Return how many whole replies' worth of text the view's placeholders stand for."""
    answers = sum(turn.text == _SPEECH for turn in view.turns)
    plan = PLAN_SHARE if view.plan == _PLAN else 0
    messages = sum(message.text == _MESSAGE for message in view.messages)
    return ANSWER_SHARE * answers + MESSAGE_SHARE * messages + plan + APPRAISAL_SHARE * view.feelings.count(_APPRAISAL)
