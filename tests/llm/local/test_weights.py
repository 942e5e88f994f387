"""Tests of finding a local model's weights, against a fake hub on loopback."""

import shutil
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

import harborco
from harborco.llm.connection import Connection
from harborco.llm.local import hardware
from harborco.llm.local.hub import choose_gguf
from harborco.llm.local.weights import find_weights
from tests.llm.local.tiny_model import write_model

AGENT = "local:lab/tiny"


def find(agent=AGENT, **connection):
    return find_weights(agent, Connection(**connection), {}.get)


def test_safetensors_are_fetched_and_converted_once_and_the_size_is_said_first(hub, tmp_path, capsys):
    commit = hub.push("lab/tiny", write_model(tmp_path / "model"))
    weights = find()
    assert (weights.name, weights.revision) == (f"lab/tiny at revision {commit}, Q4_0", commit)
    assert "Downloading 0.2 MB of lab/tiny" in capsys.readouterr().err
    shutil.rmtree(constants.HF_HUB_CACHE)
    written = weights.file.stat().st_mtime_ns
    assert find("local:https://huggingface.co/lab/tiny") == weights
    assert (weights.file.stat().st_mtime_ns, hub.downloads.count("model.safetensors")) == (written, 1)
    assert find(f"{AGENT}:q8_0").file.stat().st_size > weights.file.stat().st_size


def test_a_fetched_model_is_found_offline(hub, tmp_path, monkeypatch):
    hub.push("lab/tiny", write_model(tmp_path / "model"))
    weights = find()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert find() == weights
    with pytest.raises(harborco.HarborcoError, match=r"cannot be reached .* not in its cache"):
        find("local:lab/other")


def test_a_gguf_repository_is_used_as_it_is(hub, tmp_path):
    (folder := tmp_path / "gguf").mkdir()
    for name in ("m-F16.gguf", "m-Q4_K_M.gguf", "m-Q2_K.gguf"):
        (folder / name).write_bytes(b"GGUF" + name.encode())
    hub.push("lab/tiny", folder)
    assert find().file.read_bytes() == b"GGUFm-Q4_K_M.gguf"
    assert find(f"{AGENT}:f16").file.name == "m-F16.gguf"
    assert hub.downloads == ["m-Q4_K_M.gguf", "m-F16.gguf"]


@pytest.mark.parametrize(
    ("files", "named", "chosen"),
    [
        (["m.Q8_0.gguf", "m.Q4_K_M.gguf", "m.Q4_0.gguf", "m.Q4_0_4_4.gguf"], None, ["m.Q4_0.gguf"]),
        (["m-BF16.gguf", "m-F16.gguf", "mmproj-F16.gguf"], "F16", ["m-F16.gguf"]),
        (["odd.gguf", "README.md"], None, ["odd.gguf"]),
        (["a-q4_0.gguf", "b-q4_0.gguf"], "b-q4_0.gguf", ["b-q4_0.gguf"]),
        (
            ["Q8_0/m-Q8_0-00002-of-00002.gguf", "m-Q2_K.gguf", "Q8_0/m-Q8_0-00001-of-00002.gguf"],
            None,
            ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"],
        ),
    ],
)
def test_the_file_that_is_chosen(files, named, chosen):
    assert choose_gguf(files, named) == chosen


def test_two_models_in_one_repository_are_not_guessed_between():
    with pytest.raises(harborco.InputError, match=r"one of: a-q4_0.gguf, b-q4_0.gguf"):
        choose_gguf(["a-q4_0.gguf", "b-q4_0.gguf"], None)


def test_a_run_keeps_its_revision_when_the_repository_moves_on(hub, study, tmp_path):
    first = hub.push("lab/tiny", write_model(tmp_path / "model"))
    harborco.run(study, tmp_path / "run", agent=AGENT, rounds=0, progress=False)
    second = hub.push("lab/tiny", write_model(tmp_path / "model", seed=1))
    run = harborco.run(study, tmp_path / "run", agent=AGENT, rounds=0, repeats=2, progress=False)
    assert {(group.model, group.calls) for group in run.stored.call_groups()} == {
        (f"lab/tiny at revision {first}, Q4_0", 4)
    }
    assert (find().revision, find(f"{AGENT}@{first}").revision) == (second, first)


def test_a_folder_that_is_trained_further_is_converted_again_and_refused_by_its_run(hub, study, tmp_path):
    agent = f"local:{write_model(tmp_path / 'tuned')}"
    harborco.run(study, tmp_path / "run", agent=agent, rounds=0, progress=False)
    before = find(agent).file.read_bytes()
    write_model(tmp_path / "tuned", seed=1)
    with pytest.raises(harborco.HarborcoError, match="not the weights that the run began with"):
        harborco.run(study, tmp_path / "run", agent=agent, rounds=0, repeats=2, progress=False)
    assert harborco.load(tmp_path / "run").stored.size == 1
    assert find(agent).file.read_bytes() != before
    assert len(list((tmp_path / "cache").rglob("*.gguf"))) == 1


def refusal(study, tmp_path, agent=AGENT, **settings):
    with pytest.raises(harborco.HarborcoError) as refused:
        harborco.run(study, tmp_path / "run", agent=agent, progress=False, **settings)
    assert not (tmp_path / "run").exists()
    return str(refused.value)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("local:lab/tinny", "no such repository"),
        ("local:lab/tiny@v9", "no such revision"),
        ("local:lab/gated", "gated"),
        ("local:lab/tiny:Q3_K", "unknown quantisation"),
        ("local:tiny", "or ORG/REPO"),
    ],
)
def test_a_wrong_name_is_explained(hub, study, tmp_path, agent, message):
    for repository in ("lab/tiny", "lab/gated"):
        hub.push(repository, write_model(tmp_path / "model"))
    hub.gated.add("lab/gated")
    assert message in refusal(study, tmp_path, agent)


@pytest.mark.parametrize(
    "settings",
    [{"model_type": "qwen3"}, {"rope_scaling": {"rope_type": "llama3"}}, {"quantization_config": {"bits": 4}}],
    ids=str,
)
def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, study, tmp_path, settings):
    hub.push("lab/tiny", write_model(tmp_path / "model", **settings))
    assert "Name a GGUF repository" in refusal(study, tmp_path)
    assert "model.safetensors" not in hub.downloads


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "config.json").rename(folder / "adapter_config.json"), "LoRA adapter"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda folder: (folder / "tokenizer_config.json").write_text("{}"), "no chat template"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: (file := folder / "model.safetensors").write_bytes(file.read_bytes()[:-9]), "cut short"),
    ],
)
def test_a_faulty_folder_is_explained(hub, study, tmp_path, spoil, message):
    spoil(folder := write_model(tmp_path / "tuned"))
    assert message in refusal(study, tmp_path, f"local:{folder}")


def test_an_interrupted_download_is_named_and_can_be_repeated(hub, study, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda seconds: None)
    hub.push("lab/tiny", write_model(tmp_path / "model"))
    hub.breaks_off = True
    assert "download was interrupted" in refusal(study, tmp_path)
    hub.breaks_off = False
    assert find().file.is_file()


@pytest.mark.parametrize(
    ("probe", "message"), [("shutil.disk_usage", "of disk space in"), ("psutil.virtual_memory", "of memory")]
)
def test_too_little_disk_or_memory_is_named_before_the_download(hub, study, tmp_path, monkeypatch, probe, message):
    hub.push("lab/tiny", write_model(tmp_path / "model"))
    monkeypatch.setattr(probe, lambda *_: SimpleNamespace(free=9000, total=9000, available=9000))
    assert message in refusal(study, tmp_path)
    assert "model.safetensors" not in hub.downloads


def test_a_context_beyond_the_memory_is_refused(hub, study, tmp_path):
    assert "Lower `context`" in refusal(study, tmp_path, f"local:{write_model(tmp_path / 'tuned')}", context=10**12)


@pytest.mark.parametrize(("room", "slots"), [(1, 1), (4.5, 2), (100, 4)])
def test_slots_take_half_of_the_free_memory(hub, tmp_path, monkeypatch, room, slots):
    file = find(f"local:{write_model(tmp_path / 'tuned')}").file
    context = 16384 * 4 * 32 * 2 * 2  # tokens, layers, the width of the one key head, keys and values, bytes
    memory = SimpleNamespace(total=10**12, available=file.stat().st_size + int(room * context))
    monkeypatch.setattr("psutil.virtual_memory", lambda: memory)
    monkeypatch.setattr(hardware, "_graphics_memory", lambda: 0)
    assert hardware.allowance_for(file, Connection()).slots == slots
