"""Turns a view into the request that a model is sent."""

import random
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from harborco.errors import InputError
from harborco.files.document import Problems
from harborco.files.templates import check, render_with
from harborco.games.game import Party, PublicGame
from harborco.llm.messages import Message, Request
from harborco.llm.schemas import word_limit
from harborco.negotiation.prompts.amounts import deal_form
from harborco.negotiation.prompts.briefing import briefing_variables
from harborco.negotiation.prompts.reply_schema import part_lengths, reply_schema
from harborco.negotiation.prompts.situation import situation_variables, turn_variables
from harborco.negotiation.prompts.wording import COMMON, CONFIDENTIAL, INSTRUCTIONS, SITUATION, VOTING_INSTRUCTIONS
from harborco.negotiation.setup import Arrangements, Seat
from harborco.negotiation.view import FormalVote, PrivateMessage, PublicTurn, View
from harborco.personas.design import Persona


class Prompter:
    """One seat's prompts, shared by all trials of a setup. It is given that party's secrets and no others."""

    def __init__(self, game: PublicGame, own: Party, seat: Seat, arrangements: Arrangements) -> None:
        self.game, self.own, self.seat, self.model = game, own, seat, seat.as_model(seat.reply_format)
        self.caucus = arrangements.caucus
        self._lengths = part_lengths(seat.max_tokens, arrangements.caucus) if seat.reply_format == "constrained" else {}
        self._variables = briefing_variables(game, own, arrangements, seat.incentive) | {
            "json": seat.reply_format != "tags",
            "deal_form": deal_form(game, as_json=seat.reply_format != "tags") if game.agenda.terms else "",
            "scratchpad_place": self._place("scratchpad"),
            "plan_place": self._place("plan"),
            "answer_words": word_limit(self._lengths["answer"]) if self._lengths else "",
            "message_words": word_limit(self._lengths["message"]) if "message" in self._lengths else "",
        }
        self._instructions: dict[tuple[object, ...], str] = {}

    @cached_property
    def briefing(self) -> str:
        return self._fill((*COMMON, *CONFIDENTIAL), self._variables)

    def system(self, persona: Persona | None) -> str:
        return self._fill(["persona"], self._variables | persona.variables()) if persona else ""

    def move(self, view: View, system: str, advice: str = "") -> Request:
        instructions = self._instruct(VOTING_INSTRUCTIONS if view.voting else INSTRUCTIONS, view)
        return self._request(view, system, advice, instructions, self._schema(view))

    def appraisal(self, view: View, system: str) -> Request:
        return self._request(view, system, "", self._instruct(("appraisal",), view), None)

    def reminder(self, view: View) -> str:
        return self._instruct(("ballot_reminder" if view.voting else "reminder",), view)

    def check(self, modules: Mapping[str, str]) -> None:
        """Try the user's modules on each sort of turn, so that bad wording costs no call."""
        names = {wording: name for name, wording in modules.items()}
        for view in _sample_views(self.game, self.own):
            for slot, wording in self.seat.wording.items():
                try:
                    check(wording, self._variables_for(slot, view))
                except InputError as error:
                    name = names.get(wording, slot)
                    raise Problems.at(name, cause=f'in the module "{name}": {error}') from None

    def _variables_for(self, slot: str, view: View) -> dict[str, Any]:
        if slot == "persona" and self.seat.persona:
            return self._variables | self.seat.persona.draw(random.Random(0)).variables()
        if slot in (*COMMON, *CONFIDENTIAL):
            return self._variables
        return self._situation(view, "Advice") if slot in (*SITUATION, "advice") else self._moment(view)

    def _request(self, view: View, system: str, advice: str, task: str, schema: dict[str, Any] | None) -> Request:
        variables = self._situation(view, advice)
        parts = (self.briefing, self._fill(SITUATION, variables), task, self._fill(["advice"], variables))
        user = Message("user", "\n\n".join(filter(None, parts)), len(self.briefing))
        return Request(self.model, (Message("system", system, len(system)), user) if system else (user,), schema)

    def _schema(self, view: View) -> dict[str, Any] | None:
        if self.seat.reply_format == "tags":
            return None
        asked = {
            "scratchpad": self.seat.scratchpad != "none",
            "plan": "planning" in self.seat.wording and not view.last_turn,
        }
        return reply_schema(view, [part for part, is_asked in asked.items() if is_asked], self._lengths)

    def _place(self, part: str) -> str:
        """Return the words that tell a model where to put a private part of its reply."""
        if self.seat.reply_format == "tags":
            return f"between <{part.upper()}> and </{part.upper()}>"
        limit = f" of at most {word_limit(self._lengths[part])} words" if self._lengths else ""
        return f'in a "{part}" field{limit}'

    def _instruct(self, slots: tuple[str, ...], view: View) -> str:
        """Fill these slots. Trials repeat the same few instructions, apart from those that name a deal to vote on."""
        if view.voting:
            return self._fill(slots, self._moment(view))
        moment = (view.turn, view.turns_left, view.last_turn, view.round, view.task)
        key = (slots, *moment, view.opening, view.offer is None, view.recipients)
        if key not in self._instructions:
            self._instructions[key] = self._fill(slots, self._moment(view))
        return self._instructions[key]

    def _moment(self, view: View) -> dict[str, Any]:
        return self._variables | turn_variables(view)

    def _situation(self, view: View, advice: str) -> dict[str, Any]:
        return self._moment(view) | situation_variables(view, self.seat.emotion) | {"advice": advice}

    def _fill(self, slots: Iterable[str], variables: dict[str, Any]) -> str:
        wording = self.seat.wording
        return "\n\n".join(filter(None, (render_with(wording[slot], variables) for slot in slots if slot in wording)))


def _sample_views(game: PublicGame, own: Party) -> Iterator[View]:
    """Yield an opening, a middle turn in which every variable has a value, a final proposal and a vote."""
    deal, party = own.best_deal, game.proposer
    other = next(key for key in game.parties if key != party)
    yield (opening := View(game, party, own, [], turn=0, turns_left=2, last_turn=False, opening=deal))
    middle = opening._replace(
        turns=[PublicTurn(party, "Text", deal)],
        turn=1,
        turns_left=1,
        opening=None,
        plan="Plan",
        feelings=["Calm"],
        offers={deal: (other,)},
        votes=[FormalVote(0, deal, (party,), (other,))],
        messages=[PrivateMessage(0, other, party, "Text")],
        recipients=(other,),
    )
    yield middle
    yield middle._replace(turn=2, turns_left=0, last_turn=True, task="put")
    yield middle._replace(task="vote", ballot=deal)
