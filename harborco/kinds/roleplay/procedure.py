"""A trial is one conversation. `record` has its `ending`, and `texts` has its `turns`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from pydantic import model_validator

from harborco.emotion.chain import Architecture, remembered
from harborco.errors import InputError
from harborco.files.document import Problems
from harborco.kinds.roleplay import ROLEPLAY
from harborco.kinds.roleplay.conversation import Character, ModelPartner, Script, Turn, converse, person
from harborco.kinds.roleplay.scenario import load_scenario
from harborco.kinds.roleplay.settings import CharacterSettings
from harborco.trials.agents import AgentName, ModelSettings, describe_agent
from harborco.trials.kind import Case, ExpectedCall, Procedure, Setup, Sources
from harborco.trials.session import Session

LINE_SCALE = 0.2
"""The usual length of a line or an appraisal, as a share of a negotiation turn's."""


class PartnerSettings(ModelSettings):
    agent: Literal["script"] | AgentName | None = None

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, given: Any) -> Any:
        settings = given if isinstance(given, dict) else {"agent": given}
        if (name := str(settings.get("agent")).strip().lower()) in ("script", "human"):
            return settings | {"agent": name}
        if not describe_agent(name).reads_prompts or not name.partition(":")[2]:
            raise InputError("name its agent: script, human or SERVICE:MODEL")
        return settings


class RoleplaySettings(CharacterSettings):
    emotion: Architecture = "memory"
    partner: PartnerSettings = PartnerSettings(agent="script")
    """`script`, `human`, a model, or a mapping of a model's settings."""


class RoleplaySetup(Setup):
    character: Character
    script: tuple[str, ...] = ()
    partner: ModelPartner | None = None
    """The model that plays the partner. If there is neither this nor a script, the partner is a person."""


class RoleplayProcedure(Procedure[RoleplaySettings, RoleplaySetup]):
    kind = ROLEPLAY.name
    settings = RoleplaySettings
    agent_settings = ("partner",)

    def cases(self, settings: RoleplaySettings, sources: Sources) -> Iterable[Case[RoleplaySetup]]:
        character = settings.character(settings.emotion, sources)
        own = settings.partner
        if own.agent not in ("script", "human"):
            wording = settings.wording("player", "history", "player_reply")
            partner = ModelPartner(model=own.as_model(), reasks=own.reasks, wording=wording)
            return [Case(RoleplaySetup(character=character, partner=partner))]
        if own.agent == "human":
            return [Case(RoleplaySetup(character=character))]
        script = sources.once(("scenario",), load_scenario, settings.scenario, sources.folder).script
        if len(script) < character.exchanges:
            cause = (
                f"the `script` of {settings.scenario} has {len(script)} lines, and {character.exchanges} are needed. "
                "Add lines, or set `partner` to a model or to human."
            )
            raise Problems.at("exchanges" if script else "scenario", cause=cause)
        return [Case(RoleplaySetup(character=character, script=script[: character.exchanges]))]

    def agents(self, setup: RoleplaySetup) -> Iterable[str]:
        if setup.partner:
            return [*setup.character.agents, setup.partner.model.agent]
        return setup.character.agents if setup.script else [*setup.character.agents, "human"]

    async def play(self, setup: RoleplaySetup, session: Session) -> None:
        partner = setup.partner or (Script(setup.script) if setup.script else person)
        session.result.record["ending"] = None
        turns = session.result.texts["turns"] = list[Turn]()
        session.result.record["ending"] = await converse(session, setup.character, partner, turns)

    def forecast(self, setup: RoleplaySetup, session: Session) -> Iterable[ExpectedCall]:
        return expected_calls(setup.character, setup.partner, setup.script)

    def notes(self, setups: Sequence[RoleplaySetup]) -> Iterator[str]:
        if any(setup.script and setup.character.model.temperature == 0 for setup in setups):
            yield "At temperature 0, the repeats of a scripted role-play are near copies, and its tests mean little."


def expected_calls(
    character: Character, partner: ModelPartner | None = None, script: Sequence[str] = ()
) -> Iterator[ExpectedCall]:
    """Yield the model calls of one conversation, with placeholders for what is yet to be said."""
    turns: list[Turn] = []
    feeling = "[its appraisal]" if character.emotion == "appraisal" else None
    for exchange in range(character.exchanges + 1):
        if exchange:
            if partner:
                request = partner.request(character.cue(turns))
                yield ExpectedCall(f"player, turn {len(turns)}", request, LINE_SCALE * len(turns), LINE_SCALE)
            turns.append({"speaker": "player", "text": script[exchange - 1] if script else "[what the partner says]"})
        unwritten = sum(not script or turn["speaker"] == "character" for turn in remembered(character.emotion, turns))
        title, earlier = f"character, turn {len(turns)}", LINE_SCALE * unwritten
        if feeling:
            earlier += LINE_SCALE * exchange
            yield ExpectedCall(f"{title}, appraisal", character.request("appraisal", turns), earlier, LINE_SCALE)
            earlier += LINE_SCALE
        yield ExpectedCall(title, character.request("reply", turns, feeling), earlier, LINE_SCALE)
        turns.append({"speaker": "character", "text": "[what it says]", "appraisal": feeling})
