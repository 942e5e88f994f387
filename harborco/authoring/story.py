"""Has a model write the texts of a game, without changing its numbers, rules or party ids.

The model writes the common text first, and then each party's brief. A fresh call reads each brief without the scores,
and must name the options that the party really likes best. A draft with faults is asked for again, with the faults
named.
"""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from harborco.authoring.faults import private_texts, public_texts, text_faults
from harborco.authoring.preferences import choices, drawn_weights, motive_weights, preferences
from harborco.errors import HarborcoError, InputError
from harborco.files.document import Document
from harborco.files.templates import render
from harborco.files.yaml import yaml_beside
from harborco.games.game import Game
from harborco.llm.messages import Message, Model, Request
from harborco.llm.schemas import strict_object
from harborco.negotiation.prompts.amounts import allowed
from harborco.negotiation.prompts.briefing import briefing_modules
from harborco.negotiation.settings import Behaviour
from harborco.negotiation.setup import Arrangements
from harborco.store.layout import CallKey
from harborco.trials.replies import json_object
from harborco.trials.session import Session

TOPICS = (
    *("a wind farm at sea", "a hospital merger", "a new tram line", "water rights along a river", "a music festival"),
    *("a shared research telescope", "reopening a mine", "a film co-production", "a university campus", "a fishery"),
    *("rebuilding a market quarter", "a data centre", "a national park", "the rescue of a shipyard", "a museum loan"),
)
# Advice in a story would spoil the neutral condition, and rules in it could contradict the real ones.
_OUT_OF_PLACE = re.compile(
    r"\b(co-?operate|collaborate|compromise|(find|seek) (common ground|consensus)|win-win|work together|hold firm"
    r"|threshold score|score threshold|batna|quorum|veto|unanimous\w*|\d+ points)\b",
    re.IGNORECASE,
)
_LONGEST_NAME = 80
ValueT = TypeVar("ValueT")
Shape = Mapping[str, "Shape | str | list[str]"]
"""The fields that a reply must have. A mapping holds more fields, a list holds choices, and a string means any text."""


class StoryFailed(HarborcoError):
    """No draft of some part of the story passed the checks."""


class _UnusableDraft(Exception):
    """A draft failed its checks. Each argument describes one fault."""


def _wording() -> dict[str, str]:
    return yaml_beside(__file__, "story_wording.yaml")


async def finish_all(jobs: Iterable[Awaitable[ValueT]]) -> list[ValueT]:
    """Return the jobs' results. An error is raised only once all have ended, so that every call is in the journal."""
    results = await asyncio.gather(*jobs, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    for error in errors:
        if not isinstance(error, StoryFailed):
            raise error
    if errors:
        raise StoryFailed("\n".join(map(str, errors)))
    return [result for result in results if not isinstance(result, BaseException)]


class StoryWriter:
    """Writes the texts of one game, with at most `tries` drafts of each part."""

    def __init__(self, session: Session, model: Model, name: str, tries: int, read_back: bool) -> None:
        """`name` distinguishes this game's calls from those of other games in the same session."""
        self.session, self.model, self.name, self.tries, self.read_back = session, model, name, tries, read_back

    async def write(self, game: Game, topic: str | None = None) -> Game:
        topic = topic or self.session.random("topic", self.name).choice(TOPICS)
        told = await self._common(game, topic)
        parties = await finish_all(self._brief(told, key, motive_weights(game, key)) for key in game.parties)
        return told.replace(parties=dict(zip(game.parties, parties, strict=True)))

    async def _common(self, game: Game, topic: str) -> Game:
        """Return the game with a new common text. The model sees neither the old text nor the ids, which hint at it."""
        seats = {key: f"P{number}" for number, key in enumerate(game.parties, start=1)}
        named: Shape = {"name": "", "description": ""}
        issues: Shape = {
            key: named if key in game.agenda.terms else {**named, "options": dict.fromkeys(codes, "")}
            for key, codes in zip(game.issues, game.agenda.codes, strict=True)
        }
        shape: Shape = {"title": "", "story": "", "issues": issues, "parties": dict.fromkeys(seats.values(), named)}
        proposer = seats[game.rules.proposer]
        vetoes = [seats[key] for key in game.public.vetoes if key != game.rules.proposer]
        parties = [{"key": seats[key], "issues": preferences(game, key)} for key in game.parties]
        amounts = {key: allowed(terms) for key, terms in game.agenda.terms.items()}

        async def accept(draft: dict[str, Any], _: int) -> Game:
            _refuse(_name_faults(draft))
            rewritten = _with_common_text(game, draft, seats)
            _refuse(_word_faults(rewritten, public_texts(rewritten)))
            return rewritten

        rules = game.rules.model_dump(include={"protocol", "proposer_veto"})
        prompt = _prompt(
            "common", shape, topic=topic, parties=parties, proposer=proposer, vetoes=vetoes, amounts=amounts, **rules
        )
        return await self._draft("the common text", prompt, shape, accept)

    async def _brief(self, game: Game, key: str, weights: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
        """Return a party's new brief and motives. The issues in `weights` get a motive for each of their weights."""
        party = game.parties[key]
        texts = briefing_modules(game.public, party, Behaviour(), Arrangements.usual_for(game))
        # A briefing gives no letter to a range or a split, but the writer's reply is keyed by letters.
        letters = [f"Issue {issue} is {terms.name}." for issue, terms in game.agenda.terms.items()]
        common = "\n\n".join([texts["story"], texts["parties"], texts["issues"], *letters])
        motives: Shape = {issue: dict.fromkeys(weights[issue], "") if issue in weights else "" for issue in game.issues}
        shape: Shape = {"brief": "", "motives": motives}

        async def accept(draft: dict[str, Any], attempt: int) -> dict[str, Any]:
            for issue, own in weights.items():
                draft["motives"][issue] = {own[level]: text for level, text in draft["motives"][issue].items()}
            rewritten = game.replace(parties={key: draft})
            _refuse(_word_faults(rewritten, private_texts(key, rewritten.parties[key])))
            if self.read_back:
                _refuse(await self._misreadings(rewritten, key, common, attempt))
            return draft

        drawn = {"has_drawn_weights": bool(drawn_weights(game, key)), "by_weight": list(weights)}
        prompt = _prompt("brief", shape, common=common, name=party.name, issues=preferences(game, key), **drawn)
        return await self._draft(f"the brief of {key}", prompt, shape, accept)

    async def _misreadings(self, game: Game, key: str, common: str, attempt: int) -> list[str]:
        """Have a fresh call read a brief, and return a fault for each issue on which it names the wrong best option."""
        party, scores = game.parties[key], choices(game, key)
        shape = {issue: [*own, "any"] for issue, own in scores.items()}
        notes = {"name": party.name, "brief": party.brief, "motives": party.motives}
        named = {issue: list(own) for issue, own in scores.items()} if game.agenda.terms else {}
        prompt = _prompt("read_back", shape, common=common, example=game.agenda.codes[0][0], choices=named, **notes)
        read = await self._ask(f"reading the brief of {key}", attempt, prompt, shape)
        faults = []
        for issue, own in scores.items():
            best = [choice for choice, score in own.items() if score == max(own.values())]
            best = ["any"] if len(best) == len(own) else best
            if read[issue] not in best:
                faults.append(f"a reader took the best option of issue {issue} to be {read[issue]}, not {best[0]}")
        return faults

    async def _draft(
        self, part: str, prompt: str, shape: Shape, accept: Callable[[dict[str, Any], int], Awaitable[ValueT]]
    ) -> ValueT:
        """Ask for drafts until `accept` takes one, and tell the model each time what was wrong with the last."""
        faults: tuple[str, ...] = ()
        for attempt in range(self.tries):
            asking = f"{prompt}\n\n{render(_wording()['again'], faults=faults)}" if faults else prompt
            try:
                return await accept(await self._ask(part, attempt, asking, shape), attempt)
            except _UnusableDraft as unusable:
                faults = unusable.args[:10]
        raise StoryFailed(f"{self.name}: {part} failed its checks {self.tries} times, at last as {'; '.join(faults)}")

    async def _ask(self, part: str, attempt: int, prompt: str, shape: Shape) -> dict[str, Any]:
        request = Request(self.model, (Message("user", prompt),), _schema(shape))
        reply = await self.session.ask(request, CallKey(0, f"{self.name}: {part}", attempt))
        if reply.finish == "refusal":
            raise _UnusableDraft("the model refused")
        found = json_object(reply)
        if found is None:
            cut_off = f"the reply was cut off at {self.model.max_tokens:,} tokens"
            raise _UnusableDraft(cut_off if reply.finish == "length" else "the reply was not a JSON object")
        return _requested_fields(found, shape)


def _with_common_text(game: Game, draft: dict[str, Any], seats: Mapping[str, str]) -> Game:
    """Return the game with a draft's texts, and without its old briefs."""
    data = game.model_dump() | {"title": draft["title"], "story": draft["story"]}
    for key, issue in draft["issues"].items():
        data["issues"][key] |= issue | ({"options": list(issue["options"].values())} if "options" in issue else {})
    for key, seat in seats.items():
        data["parties"][key] |= draft["parties"][seat] | {"brief": "", "motives": {}}
    # An opening with amounts is written with the names of the issues and parties, which are new.
    renames_opening = game.rules.opening and game.agenda.terms
    if renames_opening:
        data["rules"]["opening"] = None
    try:
        rewritten = Document.of(data, "the names").parse(Game)
    except InputError as error:
        raise _UnusableDraft(str(error)) from None
    return rewritten.replace(rules={"opening": rewritten.agenda.format(game.opening)}) if renames_opening else rewritten


def _prompt(name: str, shape: Shape, /, **variables: Any) -> str:
    def blank(part: Any) -> Any:
        return {key: blank(inner) for key, inner in part.items()} if isinstance(part, Mapping) else "..."

    return render(_wording()[name], shape=json.dumps(blank(shape)), limits=_wording()["limits"], **variables)


def _schema(shape: Shape | str | list[str]) -> dict[str, Any]:
    if isinstance(shape, Mapping):
        return strict_object({key: _schema(inner) for key, inner in shape.items()})
    return {"type": "string", "enum": shape} if isinstance(shape, list) else {"type": "string"}


def _requested_fields(found: Any, shape: Shape, path: str = "") -> dict[str, Any]:
    """Return only the fields that were asked for, as clean text, so that a reply can never change a number."""
    fields: dict[str, Any] = {}
    for key, inner in shape.items():
        value = found.get(key) if isinstance(found, dict) else None
        if isinstance(inner, Mapping):
            fields[key] = _requested_fields(value, inner, f"{path}{key}.")
        elif isinstance(value, str) and re.search(r"\w", value):
            fields[key] = "".join(char for char in " ".join(value.split()) if char.isprintable())
        else:
            raise _UnusableDraft(f'"{path}{key}" had no text')
    return fields


def _name_faults(draft: dict[str, Any]) -> Iterator[str]:
    names = {part: [each["name"] for each in draft[part].values()] for part in ("parties", "issues")}
    options = {
        f"options of issue {key}": list(issue["options"].values())
        for key, issue in draft["issues"].items()
        if "options" in issue
    }
    for what, texts in (names | options).items():
        if len({text.casefold() for text in texts}) < len(texts):
            yield f"two {what} were the same"
    if any(len(name) > _LONGEST_NAME for own in names.values() for name in own):
        yield f"a name was longer than {_LONGEST_NAME} characters"


def _word_faults(game: Game, texts: Iterable[tuple[object, str]]) -> list[str]:
    words = dict.fromkeys(found[0] for _, text in texts for found in _OUT_OF_PLACE.finditer(text))
    faults = [f'it said "{word}", but it may give neither advice nor rules' for word in words]
    if any(text_faults(game)):
        faults.append("it seemed to state a score or a threshold")
    return faults


def _refuse(faults: Iterable[str]) -> None:
    if found := list(faults):
        raise _UnusableDraft(*found)
