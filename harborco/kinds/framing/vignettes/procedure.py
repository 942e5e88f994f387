"""Plans and plays the writing of vignettes. A trial is one batch, and the stage ends by writing a vignette file."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from harborco.errors import InputError
from harborco.files.document import Problems, blaming
from harborco.files.templates import check
from harborco.kinds.framing import VIGNETTES
from harborco.kinds.framing.settings import StoryModelSettings, VignetteSettings
from harborco.kinds.framing.story import TEMPLATES, Presentation, Vignette, default_wording, stand_in
from harborco.kinds.framing.vignette_file import factor_name, write_vignettes
from harborco.kinds.framing.vignettes import writing
from harborco.kinds.framing.vignettes.batch import BatchSetup, accepted_in, shortfall
from harborco.kinds.framing.vignettes.templates import fill_batch, template_wording
from harborco.llm.messages import Model
from harborco.store.layout import SETTLED, Label
from harborco.store.reader import StoredRun
from harborco.trials.agents import models_called_by
from harborco.trials.kind import Case, ExpectedCall, Procedure, Sources
from harborco.trials.session import Session

FILE = "vignettes.csv"
MAX_CELLS = 20_000
_PAPER_LEVELS = {"world": ("real", "imaginary"), "relationship": ("allies", "enemies", "neutral")}
# As multiples of a negotiation turn's length.
STORY_LENGTH, _SUMMARIES_LENGTH, _CHECK_LENGTH = 1.5, 2, 0.5


class VignetteProcedure(Procedure[VignetteSettings, BatchSetup]):
    kind = VIGNETTES.name
    settings = VignetteSettings
    stage = 0
    chained = True
    agent_settings = ("writer", "checker")

    def cases(self, settings: VignetteSettings, sources: Sources) -> Iterator[Case[BatchSetup]]:
        if settings.vignettes:
            return
        given = {name: getattr(settings, name) for name in ("topic", "world", "relationship")}
        for name in settings.circumstances:
            if name in given:
                raise Problems.at("circumstances", name, cause=f"{name} is a setting of its own. Move it up a level.")
        given |= settings.circumstances
        if (size := math.prod(map(len, given.values()))) > MAX_CELLS:
            raise InputError(f"these levels give {size:,} cells, and the limit is {MAX_CELLS:,}")
        models = models_called_by(sources.agents)
        writer = settings.writer.agent or next(iter(models), TEMPLATES)
        for levels in itertools.product(*given.values()):
            cell = dict(zip(given, levels, strict=True))
            frame = {name: level for name, level in cell.items() if level != "none"}
            if writer == TEMPLATES:
                wording, size = template_wording(frame), settings.batch_size
                setup = BatchSetup(frame=frame, matrix=settings.matrix, size=size, wording=wording, seed=sources.seed)
            else:
                setup = _model_setup(settings, frame, writer)
            # A setting with one level is either fixed, or one of the study's factors and so a column already.
            yield Case(setup, {factor_name(name): level for name, level in cell.items() if len(given[name]) > 1})

    def agents(self, setup: BatchSetup) -> Iterable[str]:
        return [model.agent for model in (setup.writer, setup.checker) if model]

    async def play(self, setup: BatchSetup, session: Session) -> None:
        session.result.record["source"] = setup.source
        if setup.writer:
            await writing.write_batch(setup, session)
        else:
            fill_batch(setup, session)

    def forecast(self, setup: BatchSetup, session: Session) -> Iterator[ExpectedCall]:
        if setup.writer:
            request = writing.writing_request(setup, setup.size, ["[a line on each earlier story]"])
            yield ExpectedCall("writer", request, _SUMMARIES_LENGTH, STORY_LENGTH * setup.size)
            checking = writing.checking_request(setup, stand_in(), Presentation())
            yield from [ExpectedCall("checker", checking, STORY_LENGTH, _CHECK_LENGTH)] * setup.size

    def notes(self, setups: Sequence[BatchSetup]) -> Iterator[str]:
        for source in dict.fromkeys(setup.source for setup in setups):
            if source == TEMPLATES:
                yield "The stories are filled in from templates. No model wrote or checked them."
            else:
                yield (
                    f"The stories are written by {source}. Rejected ones are replaced, at the cost of further calls. "
                    f"To keep the stories under other agents, add --set writer={source} or --set vignettes=RUN/{FILE}."
                )

    def finish(self, run: StoredRun) -> Iterator[str]:
        trials, settled = run.trials_of(self.kind), settled_in(run)
        batches = [
            batch_vignettes(run, trial.id, BatchSetup(**run.setup(trial.setup)), trial.factors)
            for trial in trials
            if trial.id in settled
        ]
        if vignettes := distinct(itertools.chain(*batches)):
            if aside := write_vignettes(run.folder / FILE, vignettes):
                yield f"Your edits to {FILE} are kept in {aside}. To use them, name that file as `vignettes`."
            yield f"{len(vignettes):,} vignettes are in {run.folder / FILE}."
        short = {t.cell: t.factors for t in trials if t.id in settled and shortfall(t.record)}
        if short:
            names = "; ".join(", ".join(map(str, factors.values())) or "the only one" for factors in short.values())
            yield (
                f"Stopped early in {len(short):,} of {len({t.cell for t in trials}):,} cells, for want of stories that "
                f"pass the checks: {names[:500]}. The summary says why. "
                "Try a stronger writer or checker, or more `tries`."
            )


def _model_setup(settings: VignetteSettings, frame: Mapping[str, str], writer: str) -> BatchSetup:
    defaults = default_wording()
    setup = BatchSetup(
        frame={name: defaults[text] if text in _PAPER_LEVELS.get(name, ()) else text for name, text in frame.items()},
        matrix=settings.matrix,
        size=settings.batch_size,
        writer=_model("writer", settings.writer, writer),
        checker=_model("checker", settings.checker, settings.checker.agent or writer),
        tries=settings.tries,
        reasks=settings.checker.reasks,
        structured=settings.structured,
        wording={
            "write": settings.writer.prompt or defaults["write"],
            "check": settings.checker.prompt or defaults["check"],
            **{module: defaults[module] for module in ("story", "check_reminder")},
        },
    )
    samples = {
        "writer": ("write", writing.writing_variables(setup, setup.size, ["a summary"])),
        "checker": ("check", Presentation().variables(stand_in())),
    }
    for role, (module, variables) in samples.items():
        with blaming(role, "prompt"):
            check(setup.wording[module], variables)
    return setup


def _model(role: str, helper: StoryModelSettings, agent: str) -> Model:
    with blaming(role):
        return helper.model_copy(update={"agent": agent}).as_model()


def settled_in(run: StoredRun | None) -> set[str]:
    return {trial for (trial,) in run.query(SETTLED)} if run else set()


def batch_vignettes(run: StoredRun, trial: str, setup: BatchSetup, factors: Mapping[str, Label]) -> list[Vignette]:
    columns = {factor_name(name): level for name, level in factors.items()}
    return [Vignette(story, setup.matrix, setup.source, columns, line) for story, line in accepted_in(run.texts(trial))]


def distinct(vignettes: Iterable[Vignette]) -> list[Vignette]:
    """Return the vignettes without repeats. A story that was written word for word for two cells stays in the first."""
    first: dict[str, Vignette] = {}
    for vignette in vignettes:
        first.setdefault(vignette.id, vignette)
    return list(first.values())
