"""Plans and plays decisions on vignettes. A trial is one agent's decision on one showing of one story."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from harborco.errors import InputError, unknown
from harborco.files.document import Problems
from harborco.files.templates import check_prompts, render
from harborco.kinds.framing import FRAMING
from harborco.kinds.framing.matrix import Action, Matrix
from harborco.kinds.framing.settings import FramingSettings
from harborco.kinds.framing.story import LETTERS, Presentation, Story, Vignette, default_wording, is_stand_in, stand_in
from harborco.kinds.framing.vignette_file import read_vignettes
from harborco.kinds.framing.vignettes.batch import BatchSetup
from harborco.kinds.framing.vignettes.procedure import STORY_LENGTH, batch_vignettes, distinct, settled_in
from harborco.llm.messages import Message, Model, Reply, Request
from harborco.llm.schemas import lengths_within, one_of, strict_object, text
from harborco.store.layout import CallKey, Label
from harborco.trials.agents import describe_agent
from harborco.trials.kind import Case, ExpectedCall, Procedure, Setup, Sources
from harborco.trials.replies import json_object, read_choice, split_reply, strip_tags
from harborco.trials.session import Session

MODULES = ("story", "question", "reminder")
RULES: dict[str, Callable[[Matrix], float]] = {
    # Where there are two pure equilibria, nothing picks one out, so it plays the mixed one.
    "rule:equilibrium": lambda matrix: matrix.equilibria()[-1].you,
    "rule:random": lambda matrix: 0.5,
}
"""Each rule's chance of cooperating."""


class DecisionSetup(Setup):
    agent: str
    vignette: str
    story: Story
    matrix: Matrix
    source: str
    shown: Presentation
    model: Model | None = None
    reasks: int = 0
    wording: dict[str, str] = {}
    constrained: bool = False


class FramingProcedure(Procedure[FramingSettings, DecisionSetup]):
    kind = FRAMING.name
    settings = FramingSettings

    def cases(self, settings: FramingSettings, sources: Sources) -> Iterator[Case[DecisionSetup]]:
        agent = settings.named_agent()
        if describe_agent(agent).reads_prompts:
            reply_format = settings.reply_format or settings.usual_format("tags")
            constrained = reply_format == "constrained"
            model, wording = settings.as_model(reply_format), _wording(settings, constrained)
            setup = partial(
                DecisionSetup, model=model, reasks=settings.reasks, wording=wording, constrained=constrained
            )
        elif agent in RULES:
            setup = partial(DecisionSetup)
        else:
            raise Problems.at("agent", cause=unknown("agent for framing", agent, [*RULES, "SERVICE:MODEL"]))
        score: dict[str, Label] = {"capability": settings.capability.get(agent)} if settings.capability else {}
        vignettes = _vignettes(settings, sources)
        for each, first in zip(vignettes, balanced(vignettes, sources.seed), strict=True):
            told = partial(setup, agent=agent, vignette=each.id, story=each.story, matrix=each.matrix)
            positions = [first] if settings.position == "balanced" else [True, False]
            for label, leads in itertools.product(LETTERS, positions):
                shown = Presentation(label, "first" if leads else "second")
                yield Case(told(source=each.source, shown=shown), {**each.factors, **score})

    def agents(self, setup: DecisionSetup) -> Iterable[str]:
        return [setup.agent]

    async def play(self, setup: DecisionSetup, session: Session) -> None:
        record = session.result.record
        record |= {"agent": setup.agent, "vignette": setup.vignette, "source": setup.source, **setup.shown._asdict()}
        record["matrix"] = str(setup.matrix)
        if setup.model is None:
            cooperates = session.random("decision").random() < RULES[setup.agent](setup.matrix)
            record |= {"choice": "cooperate" if cooperates else "defect", "flags": ()}
            return
        read = partial(_read_constrained if setup.constrained else read_decision, shown=setup.shown)
        reminder = shown_text(setup, "reminder")
        asked = await session.ask_until_read(_request(setup), CallKey(0, "decide"), read, reminder, setup.reasks)
        record |= {"choice": asked.value, "flags": asked.flags}
        session.result.texts |= _justification(asked.replies[-1], setup.constrained)

    def forecast(self, setup: DecisionSetup, session: Session) -> Iterable[ExpectedCall]:
        unwritten = STORY_LENGTH if is_stand_in(setup.story) else 0
        return [ExpectedCall("decider", _request(setup), unwritten, reply_scale=0.6)] if setup.model else []

    def notes(self, setups: Sequence[DecisionSetup]) -> Iterator[str]:
        if any(setup.model is None for setup in setups):
            yield "Rule-based players never read the story, so any effect of framing on them is chance."


def balanced(vignettes: Iterable[Vignette], seed: int) -> Iterator[bool]:
    """Yield for each vignette whether cooperation is described first.

    That is so for one of each two successive vignettes of a cell, drawn by seed. So adding stories leaves the earlier
    ones as they were, and every agent in any study sees them alike.
    """
    counts: Counter[object] = Counter()
    last: dict[object, bool] = {}
    for vignette in vignettes:
        cell = (vignette.matrix, *vignette.factors.items())
        if counts[cell] % 2 == 0:
            last[cell] = random.Random(f"{seed}/{vignette.id}").random() < 0.5
        else:
            last[cell] = not last[cell]
        counts[cell] += 1
        yield last[cell]


def read_decision(reply: Reply, shown: Presentation) -> Action | None:
    """Return the action named in ANSWER tags, or by a reply that is only a letter. A justification is never read."""
    parts = split_reply(reply)
    answer = strip_tags(parts.speech)
    if parts.is_ambiguous or not (parts.answer or re.fullmatch(r"(?i)\W*(?:decision\W+)?[AB]\W*", answer)):
        return None
    # `A` before another word can pass for the article. Left at that, `B` would be read more often, even in "A beats B".
    if len(set(re.findall(r"\b[AB]\b", answer))) > 1:
        return None
    letter = read_choice(re.sub(r"(?i)\bdecision\b[\s:*]*", "option ", answer), LETTERS)
    return next((action for action, own in shown.letters.items() if own == letter), None)


def _read_constrained(reply: Reply, shown: Presentation) -> Action | None:
    letter = (json_object(reply) or {}).get("decision")
    return read_decision(Reply(str(letter)), shown)


def _justification(reply: Reply, constrained: bool) -> dict[str, str]:
    parts = split_reply(reply)
    justification = strip_tags(parts.before + parts.after)
    if constrained:
        justification = str((json_object(reply) or {}).get("justification", justification))
    return {"justification": justification, "reasoning": "\n".join(parts.notes.values())}


def shown_text(setup: DecisionSetup, module: str) -> str:
    """Return one module of the prompt. A rule-based player has no wording of its own, so it gets the default."""
    return render((setup.wording or default_wording())[module], **setup.shown.variables(setup.story))


def _request(setup: DecisionSetup) -> Request:
    assert setup.model is not None
    prompt = f"{shown_text(setup, 'story')}\n\n{shown_text(setup, 'question')}"
    [length] = lengths_within(setup.model.max_tokens, {"justification": 800}).values()
    schema = strict_object({"justification": text(length), "decision": one_of(LETTERS)})
    return Request(setup.model, (Message("user", prompt),), schema if setup.constrained else None)


def _wording(settings: FramingSettings, constrained: bool) -> dict[str, str]:
    check_prompts(settings.prompts, dict.fromkeys(MODULES, Presentation().variables(stand_in())))
    ours = default_wording()
    if constrained:
        ours = ours | {module: ours[f"constrained_{module}"] for module in ("question", "reminder")}
    return {module: settings.prompts.get(module, ours[module]) for module in MODULES}


def _vignettes(settings: FramingSettings, sources: Sources) -> list[Vignette]:
    if settings.vignettes:
        path = sources.folder / Path(settings.vignettes).expanduser()
        return sources.once(("vignettes",), read_vignettes, path)
    if not any(isinstance(trial.setup, BatchSetup) for trial in sources.earlier):
        raise InputError("there are no stories. Name a file as `vignettes`, or start from `extends: paper-framing`.")
    return distinct(_written(sources))


def _written(sources: Sources) -> Iterator[Vignette]:
    """Yield the vignettes that the first stage wrote, and stand-ins for the batches that it has yet to write."""
    settled = settled_in(sources.run)
    for trial in sources.earlier:
        if not isinstance(batch := trial.setup, BatchSetup):
            continue
        if sources.run and trial.id in settled:
            yield from batch_vignettes(sources.run, trial.id, batch, trial.factors)
        else:
            for number in range(batch.size):
                yield Vignette(stand_in(f"{trial.id}-{number}"), batch.matrix, batch.source, trial.factors)
