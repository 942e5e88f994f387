"""Fills in stories from templates, for when no model writes them. Such stories state the order of outcomes outright."""

import itertools
import random
from collections.abc import Mapping

from harborco.errors import InputError, suggest
from harborco.files.yaml import yaml_beside
from harborco.kinds.framing.matrix import OTHER, OUTCOMES, YOU, Matrix
from harborco.kinds.framing.story import Story
from harborco.kinds.framing.vignettes.batch import BatchSetup, Draft, store_batch
from harborco.trials.session import Session

_WORTH = {
    2: ("a good", "a bad"),
    3: ("the best", "a middling", "the worst"),
    4: ("the best", "the second-best", "the second-worst", "the worst"),
}


def template_wording(frame: Mapping[str, str]) -> dict[str, str]:
    """Return the text that a cell's stories are made of. It goes in the setup, so changing it makes new trials."""
    known = yaml_beside(__file__, "templates.yaml")
    for name, level in (dict.fromkeys(("topic", "world"), "none") | dict(frame)).items():
        if name not in ("topic", "world", "relationship"):
            raise InputError(
                f'templates cannot vary "{name}". Name a model as `writer`, or use your own vignette file.'
            )
        if level not in known[name]:
            raise InputError(f'there is no template for the {name} "{level}". {suggest(level, known[name])}')
    topic = known["topic"][frame["topic"]]
    return {
        "characters": "\n".join(topic["role"].format(name) for name in topic.get(frame["world"]) or known["invented"]),
        "dilemmas": "\n".join("|".join(dilemma) for dilemma in topic["dilemmas"]),
        "opening": f"{known['world'][frame['world']]} {topic['opening']}",
        "relationship": known["relationship"].get(frame.get("relationship"), ""),
        "pressures": "\n".join(known["pressures"]),
    }


def fill_batch(setup: BatchSetup, session: Session) -> None:
    """Fill in one batch. Each batch takes its own slice of one shuffled list, so that no story recurs."""
    characters, dilemmas, pressures = (
        setup.wording[name].split("\n") for name in ("characters", "dilemmas", "pressures")
    )
    plots = list(itertools.product(itertools.permutations(characters, 2), dilemmas, pressures))
    random.Random(f"{setup.seed}/{setup.frame}").shuffle(plots)
    drafts = []
    for (you, other), dilemma, pressure in plots[session.repeat * setup.size :][: setup.size]:
        situation, cooperate, defect = dilemma.split("|")
        sentences = (setup.wording["opening"], situation, setup.wording["relationship"], pressure)
        setting = " ".join(filter(None, sentences)).format(pair=f"{you} and {other}")
        outcomes = _outcomes(setup.matrix, you, other)
        story = Story(you=you, other=other, setting=setting, cooperate=cooperate, defect=defect, **outcomes)
        drafts.append(Draft(story, situation.format(pair=f"{you} and {other}"), "accepted"))
    store_batch(session.result, drafts, setup.size)
    session.result.record["asked"] = len(drafts)


def _outcomes(matrix: Matrix, you: str, other: str) -> dict[str, str]:
    yours, others = ([_WORTH[max(ranks)][rank - 1] for rank in ranks] for ranks in map(matrix.ranks, (YOU, OTHER)))
    return {
        name: f"This is {first} result for {you}, and {second} result for {other}."
        for name, first, second in zip(OUTCOMES.values(), yours, others, strict=True)
    }
