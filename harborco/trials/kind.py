"""The contract between a kind of study and the shared planner and runner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from harborco.files.document import Location, Schema, blaming
from harborco.llm.messages import Request
from harborco.store.layout import Label
from harborco.store.reader import StoredRun
from harborco.trials.session import Session

ValueT = TypeVar("ValueT")


class Setup(Schema):
    """All that affects a trial's result, with every file already read, and nothing else.

    A trial's id is the hash of the fields that differ from their defaults, so a new field that defaults to "off"
    leaves old ids alone, and a default may never change. The wording that a model will see belongs in it.
    """

    def parts(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


SettingsT = TypeVar("SettingsT", bound=Schema)
SetupT = TypeVar("SetupT", bound=Setup)


class Case(NamedTuple, Generic[SetupT]):
    """A setup to be played once per repeat."""

    setup: SetupT
    factors: Mapping[str, Label] = {}
    """Further columns for its trials, beside the study's own factors."""


class ExpectedCall(NamedTuple):
    """A call that a trial will make when all goes well, for dry runs and `harborco prompt`."""

    title: str
    """Such as `union, turn 3`."""
    request: Request
    earlier_replies: float = 0
    """How many whole replies' worth of text the real prompt will hold, where this one has placeholders."""
    reply_scale: float = 1
    """The reply's usual length, as a multiple of a negotiation turn's."""


class EarlierTrial(NamedTuple):
    id: str
    kind: str
    factors: Mapping[str, Label]
    setup: Setup
    repeat: int


@dataclass
class Sources:
    """What a kind may draw on to turn settings into setups."""

    folder: Path
    """Where the study's relative paths start."""
    seed: int = 0
    run: StoredRun | None = None
    """The run so far, once the earlier stages are done. Until then, plan on stand-ins of the same number."""
    agents: Sequence[str] = ()
    """Every value of `agent` in the study, in order."""
    earlier: list[EarlierTrial] = field(default_factory=list)
    """The planned trials of the earlier stages."""
    to_play: bool = True
    """False for a dry run or a look at the prompts, which must not import Python that a study names."""
    _cache: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, location: Location, load: Callable[..., ValueT], *arguments: Hashable) -> ValueT:
        """Call `load` once per study, and blame any fault on the setting at `location`."""
        if (key := (load, *arguments)) not in self._cache:
            with blaming(*location):
                self._cache[key] = load(*arguments)
        value: ValueT = self._cache[key]
        return value


class Procedure(ABC, Generic[SettingsT, SetupT]):
    """How the trials of one kind of study are planned and played. This is all that the planner and runner know."""

    kind: str
    """The name of the kind of study."""
    settings: type[SettingsT]
    """What a study file may say of one cell. Any of these settings can be a factor."""
    stage: int = 1
    """Kinds of a lower stage finish first, so that later ones can build on their results."""
    chained: bool = False
    """Whether a setup's paid repeats are played in order, each with the earlier results in `session.earlier`."""
    agent_settings: tuple[str, ...] = ()
    """The settings that take an agent's name, or a mapping of that agent's own settings."""
    agent_groups: tuple[str, ...] = ()
    """The settings that take several such agents, each under a name. The setup has fields of the same names."""
    shorthands: tuple[type[Schema], ...] = ()
    """The mappings among the settings that a study file may also give as one word. The JSON Schema allows for that."""
    generated_count: str | None = None
    """The dotted path of a setting that generates that many cells, so that the planner can count them beforehand."""

    @abstractmethod
    def cases(self, settings: SettingsT, sources: Sources) -> Iterable[Case[SetupT]]:
        """The setups of one cell: one game, say, or one per vignette. Raise `Problems` to blame a setting."""

    @abstractmethod
    def agents(self, setup: SetupT) -> Iterable[str]:
        """Every agent that takes part, so that keys are checked before any call."""

    @abstractmethod
    async def play(self, setup: SetupT, session: Session) -> None:
        """Play one trial, filling `session.result` on the way, since an interrupted trial's is stored too.

        All chance and all answers must come from `session`: resuming is playing again.
        """

    @abstractmethod
    def forecast(self, setup: SetupT, session: Session) -> Iterable[ExpectedCall]:
        """The model calls of one trial, re-asks aside. `session` gives chance only."""

    def rough_forecast(self, setup: SetupT, session: Session) -> Iterable[ExpectedCall]:
        """For estimates: as many calls as `forecast` gives, and as much text in all, but not each exact prompt."""
        return self.forecast(setup, session)

    def notes(self, setups: Sequence[SetupT]) -> Iterable[str]:
        """What the user should know about this design before it runs."""
        return ()

    def finish(self, run: StoredRun) -> Iterable[str]:
        """Called when this kind's trials have ended, to write any files. Returns notes for the user."""
        return ()
