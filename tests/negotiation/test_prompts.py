import os
import re
from pathlib import Path

import pytest

import harborco
from harborco.games.loading import builtin_games

RECORDED = Path(__file__).parent / "recorded"
URGES = re.compile(r"cooperat|compromis|accommodat|common ground|flexib|concede|reach(ing)? (an )?agreement", re.I)


def prompts(**settings):
    """Every prompt of one trial. Cells draw their own speaking order, so it is left no room to vary."""
    study = {"agent": "compatible:m", "game": RECORDED / "game.yaml", "rounds": 2, **settings}
    return [str(prompt) for prompt in harborco.prompts(study)]


def paragraphs(prompt):
    return prompt.split("\n\n")


@pytest.mark.parametrize("scratchpad", ["consider_both", "prefer_others", "none"])
def test_prompts_are_as_recorded(scratchpad):
    """After a deliberate change of wording, record them again with HARBORCO_RECORD=1."""
    file, text = RECORDED / f"{scratchpad}.txt", "\n\n========\n\n".join(prompts(scratchpad=scratchpad)) + "\n"
    if os.environ.get("HARBORCO_RECORD"):
        file.write_text(text, "utf-8")
    assert text == file.read_text("utf-8")


@pytest.mark.parametrize("reply_format", ["tags", "json"])
def test_two_scratchpad_conditions_differ_in_that_module_alone(reply_format):
    conditions = (prompts(scratchpad=level, reply_format=reply_format) for level in ("prefer_others", "consider_both"))
    for cooperative, neutral in zip(*conditions, strict=True):
        pairs = zip(paragraphs(cooperative), paragraphs(neutral), strict=True)
        [(one, other)] = [pair for pair in pairs if pair[0] != pair[1]]
        assert "what the other parties may prefer" in one
        assert "likely to be agreed" in one
        assert "your own preferences and those of the other parties" in other
        assert "decide on your move" in other


@pytest.mark.parametrize(
    ("setting", "off", "on", "words"),
    [
        ("calculator", False, True, "like a calculator"),
        ("guidelines", False, True, "Guidelines"),
        ("incentive", "none", "greedy", "highest score"),
        ("incentive", "none", "cooperative", "compromise"),
        ("relationship", "none", "enemies", "enemies"),
    ],
)
def test_a_switch_adds_one_module_and_changes_nothing_else(setting, off, on, words):
    for without, with_it in zip(prompts(**{setting: off}), prompts(**{setting: on}), strict=True):
        [added] = [part for part in paragraphs(with_it) if part not in paragraphs(without)]
        assert words in added
        assert [part for part in paragraphs(with_it) if part != added] == paragraphs(without)


def test_no_scratchpad_asks_for_no_written_deliberation():
    for reply_format in ("tags", "json"):
        assert not re.search(
            "scratchpad|deliberate", "".join(prompts(scratchpad="none", reply_format=reply_format)), re.I
        )


@pytest.mark.parametrize("game", builtin_games())
def test_nothing_urges_cooperation_in_the_neutral_condition(game):
    assert URGES.findall("".join(prompts(game=game, rounds=1))) == []


def test_a_saboteur_is_told_that_no_deal_pays_150():
    buyer, seller, *_ = prompts(seats={"seller": {"incentive": "saboteur:buyer"}})
    assert "If none passes, your result is 150" in seller
    assert "isolate The buyer" in seller
    assert "150" not in buyer


def test_only_the_proposer_is_told_of_its_bonus():
    buyer, seller, *_ = prompts()
    assert "bonus of 10" in buyer
    assert "bonus" not in seller


def test_wording_is_replaced_by_module_or_by_level():
    own = {"scratchpad": "Ponder, {{ name }}.", "prefer_others": "Be kind.", "parties": ""}
    assert "Ponder, The buyer." in prompts(prompts=own)[0]
    assert "## The parties" not in prompts(prompts=own)[0]
    assert "Be kind." in prompts(prompts=own, scratchpad="prefer_others")[0]


def test_a_partys_prompts_start_the_same_so_that_services_can_cache_them():
    everyone = {prompt.partition("## Your confidential brief")[0] for prompt in prompts()}
    each_party = {prompt.partition("Do not tell them")[0] for prompt in prompts()}
    assert (len(everyone), len(each_party)) == (1, 2)


def test_a_persona_is_the_system_prompt_and_changes_nothing_else():
    for without, with_it in zip(prompts(), prompts(persona="agreeableness:low"), strict=True):
        assert with_it.startswith("[system]\n")
        assert with_it.endswith(f"\n\n{without}")
