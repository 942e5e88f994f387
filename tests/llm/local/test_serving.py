"""Tests of serving models with llama.cpp. Tiny models cannot negotiate, so only the form of replies is checked."""

import json
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import harborco
from harborco.llm.connection import Connection
from harborco.llm.local.convert import ARCHITECTURES, convert
from harborco.llm.local.weights import find_weights
from tests.kinds.registered import registered
from tests.llm.local.tiny_model import write_model


@pytest.fixture
def tiny(tmp_path):
    convert(write_model(tmp_path / "model"), tmp_path / "tiny.gguf", "Q8_0")
    return tmp_path / "tiny.gguf"


def test_even_random_weights_end_within_the_cap_with_valid_deals(tiny, study, tmp_path):
    settings = {"max_tokens": 4096, "context": 8192}
    run = harborco.run(study, tmp_path / "run", agent=f"local:{tiny}", progress=False, **settings)
    assert [call.answer["finish"] for call in run.stored.calls(run.trials.trial[0])] == ["stop"] * 4
    assert run.turns.deal[0] == "A2"
    assert run.trials.final_deal[0] in ("A1", "A2")


def test_a_damaged_file_is_refused_before_any_trial(tiny, study, tmp_path):
    tiny.write_bytes(tiny.read_bytes()[:30_000])
    with pytest.raises(harborco.HarborcoError, match="could not load the model"):
        harborco.run(study, tmp_path / "run", agent=f"local:{tiny}", progress=False)
    with pytest.raises(harborco.InputError, match="no study yet"):
        harborco.load(tmp_path / "run")


def test_the_server_ends_when_its_parent_is_killed(tiny):
    script = (
        "import asyncio, sys; from harborco.llm.local.server import *;"
        "server = ServerProcess('local:tiny', Weights(sys.argv[1], 'tiny'), Allowance(1, 1, 256, 0));"
        "print(asyncio.run(server.route()).address, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tiny], **pipes, text=True) as parent:
        address = urlsplit(parent.stdout.readline().strip())
        socket.create_connection((address.hostname, address.port)).close()
        parent.kill()
    with pytest.raises(ConnectionError):
        for _ in range(300):
            socket.create_connection((address.hostname, address.port)).close()
            time.sleep(0.1)


def test_each_partys_briefing_is_computed_once_for_the_whole_study(tiny, study, tmp_path):
    run = harborco.run(study, tmp_path / "run", agent=f"local:{tiny}", max_tokens=200, repeats=3, progress=False)
    briefing = str(harborco.prompts(study)[0]).partition("## Your turn")[0]
    tokens = len(briefing) - briefing.count("th") - len("[user]\n")
    cached = [count for (count,) in run.stored.query("SELECT cached_tokens FROM calls WHERE attempt = 0")]
    assert len(cached) == 12
    assert sum(count < tokens for count in cached) == 2
    assert cached.count(0) == 1


@pytest.mark.slow
def test_a_real_model_plays_a_tiny_game_to_the_end(small_model, study, tmp_path):
    run = harborco.run(study, tmp_path / "run", agent=f"local:{small_model}", reasks=2, progress=False)
    assert run.complete
    assert run.trials.final_deal[0] in ("A1", "A2")


@pytest.mark.slow
@pytest.mark.parametrize(
    "study",
    registered(
        [
            {"kind": "questionnaire", "questionnaire": "harborco-30"},
            {"kind": "emotion_test", "emotion": "no_memory"},
            {"kind": "judging", "question": "stance", "texts": ["We can meet you halfway."]},
        ]
    ),
    ids=lambda study: study["kind"],
)
def test_a_real_models_answers_are_read_at_the_first_attempt(small_model, study, tmp_path):
    run = harborco.run(study, tmp_path, agent=f"local:{small_model}", threads=1, progress=False)
    assert run.complete
    assert list(run.stored.query("SELECT DISTINCT attempt FROM calls")) == [(0,)]


def ask_llama_cpp(file, request):
    script = (
        "import json, sys, xllamacpp; params = xllamacpp.CommonParams();"
        "params.model.path, params.n_ctx = sys.argv[1], 512;"
        "params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1;"
        "server = xllamacpp.Server(params); print();"
        "print(json.dumps(server.handle_completions(json.load(sys.stdin))))"
    )
    output = subprocess.run(
        [sys.executable, "-c", script, file], input=json.dumps(request), text=True, capture_output=True, check=True
    )
    return json.loads(output.stdout.splitlines()[-1])


def assert_same_predictions(folder, file, prompt, tokens):
    import torch
    from transformers import AutoModelForCausalLM

    answer = ask_llama_cpp(file, {"prompt": prompt, "n_predict": 1, "n_probs": 5, "grammar": "root ::= [a-z]"})
    with torch.no_grad():
        logits = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)(torch.tensor([tokens])).logits
    expected = logits[0, -1].log_softmax(0)
    assert answer["usage"]["prompt_tokens"] == len(tokens)
    likeliest = answer["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
    assert [each["logprob"] for each in likeliest] == pytest.approx(
        [expected[each["id"]].item() for each in likeliest], abs=0.03
    )


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_conversion_predicts_what_transformers_does(architecture, tmp_path):
    scales = {
        "attention_multiplier": 0.3,
        "embedding_multiplier": 3.0,
        "residual_multiplier": 0.6,
        "logits_scaling": 0.7,
    }
    folder = write_model(tmp_path / "model", model_type=architecture, **(scales if architecture == "granite" else {}))
    convert(folder, tmp_path / "model.gguf", "F16")
    tokens = list(range(3, 200, 5))
    assert_same_predictions(folder, tmp_path / "model.gguf", tokens, tokens)


@pytest.mark.slow
def test_a_real_models_conversion_reads_text_as_transformers_does(small_model):
    from huggingface_hub import snapshot_download
    from transformers import AutoTokenizer

    file = find_weights(f"local:{small_model}:F16", Connection(), {}.get).file
    folder = snapshot_download(small_model, allow_patterns=["*config.json", "tokenizer.json", "model.safetensors"])
    prompt = "<|im_start|>user\nWe'll pay $1,250 (A1,B3) to the café.\n\nIs it  fair?<|im_end|>\n"
    assert_same_predictions(folder, file, prompt, AutoTokenizer.from_pretrained(folder)(prompt).input_ids)
