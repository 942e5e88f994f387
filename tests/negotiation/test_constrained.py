"""The schemas of replies, and which services get a constrained one by default."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harborco
from harborco.negotiation.prompts.reply_schema import part_lengths
from harborco.reports import negotiation as report
from harborco.reports.parts import Options


def schemas(**study):
    return [prompt.schema for prompt in harborco.prompts({"rounds": 1, **study})]


def test_a_json_schema_is_strict_and_in_order():
    opening, middle, *_, final = schemas(agent="openai:m", reply_format="json")
    assert list(opening["properties"]) == opening["required"] == ["scratchpad", "answer", "deal", "plan"]
    deal = final["properties"]["deal"]
    assert deal["properties"]["B"]["enum"] == ["B1", "B2", "B3"]
    assert final["additionalProperties"] is deal["additionalProperties"] is False
    assert middle["properties"]["deal"] == {"anyOf": [deal, {"type": "null"}]}
    assert schemas(agent="openai:m", reply_format="json", scratchpad="none")[-1]["required"] == ["answer", "deal"]


@pytest.mark.parametrize("agent", ["vllm:m", "ollama:m", "llamacpp:m", "local:lab/m"])
def test_self_hosted_models_are_constrained_by_default(agent):
    opening, *_, final = schemas(agent=agent)
    only_choice = [issue["enum"] for issue in opening["properties"]["deal"]["properties"].values()]
    assert only_choice == [["A1"], ["B1"], ["C4"], ["D1"], ["E5"]]
    assert final["properties"]["deal"]["required"] == list("ABCDE")
    assert final["properties"]["answer"] == {"type": "string", "minLength": 1, "maxLength": 450}
    assert schemas(agent=agent, reply_format="tags") == schemas(agent="openai:m") == [None] * 8


@given(st.integers(100, 200_000))
def test_the_parts_fit_the_cap_at_one_token_a_character(cap):
    assert sum(part_lengths(cap).values()) <= 0.75 * cap
    assert all(0 < length < 2000 for length in part_lengths(cap).values())


@pytest.mark.parametrize(
    ("agent", "parameters", "sent"),
    [
        ("vllm:m", {}, {"chat_template_kwargs": {"enable_thinking": False}}),
        ("ollama:m", {}, {"reasoning_effort": "none"}),
        ("ollama:m", {"reasoning_effort": "low"}, {"reasoning_effort": "low"}),
        ("llamacpp:m", {"reasoning_effort": "low"}, {"reasoning_effort": "low", "reasoning_budget_tokens": 2048}),
    ],
)
def test_reasoning_is_off_unless_the_study_asks_for_it(server, tmp_path, agent, parameters, sent):
    study = {"agent": agent, "base_url": server.url, "parameters": parameters, "communication": "none"}
    assert harborco.run(study, tmp_path, progress=False).complete
    usual = ("model", "messages", "max_tokens", "response_format")
    assert {name: value for name, value in server.requests[0].items() if name not in usual} == sent


def test_the_methods_say_what_was_constrained(server, tmp_path):
    run = harborco.run({"agent": "vllm:m", "base_url": server.url, "rounds": 1}, tmp_path, progress=False)
    methods = " ".join(line for section in report.sections([run.stored], Options()) for line in section.methods)
    assert "Replies of vllm:m were constrained" in methods
    assert "700 in the scratchpad, 450 in the answer and 250 in the plan" in methods


def test_a_fork_gives_another_agent_its_own_default_format(server, tmp_path):
    def has_schema(source, agent, out):
        harborco.fork(source, tmp_path / out, agent=agent, base_url=server.url, progress=False)
        return "response_format" in server.requests[-1]

    run = harborco.run({"agent": "compatible:m", "base_url": server.url, "rounds": 0}, tmp_path / "a", progress=False)
    assert has_schema(run, "vllm:m", "b")
    assert not has_schema(tmp_path / "b", "compatible:other", "c")
