"""What a study file may say of a character."""

from pydantic import Field, field_validator

from harborco.emotion.chain import Architecture
from harborco.errors import InputError
from harborco.files import templates
from harborco.kinds.roleplay.conversation import WORDING, Character, Turn
from harborco.kinds.roleplay.scenario import MAX_EXCHANGES, load_scenario
from harborco.llm.services import SERVICES
from harborco.trials.agents import ModelSettings
from harborco.trials.kind import Sources

USUAL_EXCHANGES = 5


class CharacterSettings(ModelSettings):
    scenario: str = "cafe"
    """A built-in name or a YAML file."""
    exchanges: int | None = Field(None, ge=1, le=MAX_EXCHANGES)
    """How many lines the partner has. The default is the length of the scenario's script."""
    moderation: str | None = None
    """A moderation model that checks each reply, such as `openai:omni-moderation-latest`."""
    prompts: dict[str, str] = {}
    """Your own wording, by module."""

    @field_validator("moderation", mode="before")
    @classmethod
    def _can_moderate(cls, agent: object) -> object:
        if agent in (None, False, "none"):
            return None
        service, _, name = str(agent).partition(":")
        if not (name and service in SERVICES and SERVICES[service].moderates):
            raise InputError("name a moderation model, as in openai:omni-moderation-latest or compatible:MODEL")
        return agent

    def wording(self, *modules: str) -> dict[str, str]:
        return {name: self.prompts.get(name, WORDING[name]) for name in modules}

    def character(self, emotion: Architecture, sources: Sources) -> Character:
        scenario = sources.once(("scenario",), load_scenario, self.scenario, sources.folder)
        model, chain = self.as_model(), ("feelings", "appraisal") if emotion == "appraisal" else ()
        character = Character(
            scenario=scenario.model_copy(update={"script": ()}),
            model=model,
            reasks=self.reasks,
            emotion=emotion,
            wording=self.wording("character", "history", "reply", *chain),
            exchanges=self.exchanges or len(scenario.script) or USUAL_EXCHANGES,
            moderator=self.moderation,
        )
        self._check_prompts(character)
        return character

    def _check_prompts(self, character: Character) -> None:
        turns: list[Turn] = [{"speaker": "character", "text": "Hello.", "appraisal": "Calm."}]
        own, partners = character.variables(turns), character.cue(turns).variables()
        shared = {name: own[name] for name in own if name in partners}
        seen_by = {"history": shared, "player": partners, "player_reply": partners}
        templates.check_prompts(self.prompts, dict.fromkeys(WORDING, own) | seen_by)
