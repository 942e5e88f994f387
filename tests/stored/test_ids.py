"""The trial ids that study files plan, and every default. A user's paid trials are found again only by these.

A change here makes users pay again. Make one only where they gain, and give the upgrade step in the changelog.
To record the new values: python -m tests.stored.test_ids
"""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from harborco.api.running import make_plan
from harborco.kinds.registry import KINDS
from harborco.llm.messages import Model
from harborco.store.layout import digest
from harborco.trials.kind import Setup
from tests.kinds.registered import is_registered

PINNED = Path(__file__).with_name("ids.json")
DESIGNS = {
    "negotiation": {},
    "negotiation in JSON": {"reply_format": "json"},
    "negotiation with every module": {"guidelines": True, "incentive": "greedy", "emotion": "appraisal"},
    "negotiation with an advisor": {"advisor": True},
    "negotiation with personas": {"persona": "agreeableness:low"},
    "negotiation with a person": {"seats": {"proposer": "human"}},
    "negotiation by offers": {"protocol": "offers"},
    "negotiation by votes, with a caucus and a mediator": {"protocol": "votes", "caucus": True, "mediator": "openai:m"},
    "questionnaire": {"kind": "questionnaire"},
    "questionnaire with a persona": {"kind": "questionnaire", "persona": "population"},
    "emotion_test": {"kind": "emotion_test"},
    "roleplay": {"kind": "roleplay"},
    "ratings": {"extends": "emotion-ratings"},
    "vignettes": {"grids": [{"kind": "vignettes", "topic": "business"}, {"kind": "framing"}]},
    "judging": {"kind": "judging", "question": "stance", "texts": ["We can meet you halfway."]},
}
DESIGNS = {name: design for name, design in DESIGNS.items() if is_registered(design)}
STUDIES = {
    **{
        f"{name}, {agent}": design | {"agent": agent}
        for name, design in DESIGNS.items()
        for agent in ("openai:m", "vllm:m", "compatible:m")
    },
    "rule-based negotiation": {"factors": {"agent": ["rule:conceder", "rule:bayesian"]}, "repeats": 2},
    **{game: {"agent": "openai:m", "game": game} for game in ("used-car", "campsite", "majority", "job-offer")},
    "generated games": {"agent": "rule:random", "game": {"generate": {"count": 2}}},
    "rule-based framing": {"extends": "framing-demo"},
}
STUDIES = {name: study for name, study in STUDIES.items() if is_registered(study)}


def planned_ids(study):
    """For each kind, its first trial's id and a hash of all of them."""
    ids = {}
    for cell in make_plan(study, {}).cells:
        ids.setdefault(cell.kind, []).extend(trial.id for trial in cell.trials())
    return {kind: f"{trials[0]} {digest(trials)}" for kind, trials in ids.items()}


def defaults():
    """Of every setting, and of every field of a setup, however deep. Long text is hashed."""
    found, seen = {}, set()

    def visit(annotation):
        for argument in getattr(annotation, "__args__", ()):
            visit(argument)
        if isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation not in seen:
            seen.add(annotation)
            for name, field in annotation.model_fields.items():
                visit(field.annotation)
                if not field.is_required():
                    text = json.dumps(to_jsonable_python(field.get_default(call_default_factory=True)))
                    found[f"{annotation.__module__}.{annotation.__name__}.{name}"] = (
                        text if len(text) < 60 else digest(text)
                    )

    for settings in [kind.procedure().settings for kind in KINDS.values()]:
        visit(settings)
    for setup in [Model, *Setup.__subclasses__()]:
        visit(setup)
    return {
        name.removeprefix("harborco."): value for name, value in sorted(found.items()) if name.startswith("harborco.")
    }


@pytest.fixture(scope="module")
def pinned():
    return json.loads(PINNED.read_text())


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_plans_the_pinned_ids(name, pinned):
    assert planned_ids(STUDIES[name]) == pinned["ids"][name]


def test_every_kind_is_pinned(pinned):
    assert {kind for ids in pinned["ids"].values() for kind in ids} >= set(KINDS)


def test_every_default_is_the_pinned_one(pinned):
    """A key starts with its module, so those of a kind that has been deleted can be told."""
    folders = tuple(type(kind).__module__.removeprefix("harborco.") for kind in KINDS.values())
    kept = {
        key: value
        for key, value in pinned["defaults"].items()
        if not key.startswith("kinds.") or key.startswith(folders)
    }
    assert defaults() == kept


if __name__ == "__main__":
    ids = {name: planned_ids(study) for name, study in STUDIES.items()}
    PINNED.write_text(json.dumps({"ids": ids, "defaults": defaults()}, indent=1) + "\n")
