"""A real model that is small enough for tests: SmolLM2-135M, converted to GGUF once and cached.

It follows a JSON schema and does not negotiate. To get the file's path: python tests/small_model.py
"""

import json
import os
from pathlib import Path

import gguf
import numpy as np
from filelock import FileLock
from huggingface_hub import snapshot_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "harborco-tests"


def small_model_file():
    file = CACHE / "smollm2-135m.gguf"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not file.exists():
            needed = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
            convert(Path(snapshot_download(REPOSITORY, allow_patterns=needed)), unfinished := file.with_suffix(".part"))
            unfinished.rename(file)
    return file


def convert(folder, target):
    """A Llama-style model in BF16 safetensors, to GGUF with 8-bit weights."""
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config)
    _add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(folder / "model.safetensors"):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = weights[_paired_rows(len(weights), _head_size(config))]
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer, config):
    adders = {
        "vocab_size": writer.add_vocab_size,
        "max_position_embeddings": writer.add_context_length,
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }
    for key, add in adders.items():
        add(config[key])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = dict.fromkeys(range(len(tokens)), gguf.TokenType.NORMAL)
    kinds |= {token["id"]: gguf.TokenType.CONTROL for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_token_list([tokens[number] for number in kinds])
    writer.add_token_types(list(kinds.values()))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors(file):
    with file.open("rb") as opened:
        index = json.loads(opened.read(int.from_bytes(opened.read(8), "little")))
        data = opened.read()
    for name, entry in index.items():
        if name != "__metadata__":
            raw = np.frombuffer(data[slice(*entry["data_offsets"])], np.uint8)
            yield name, gguf.dequantize(raw, gguf.GGMLQuantizationType[entry["dtype"]]).reshape(entry["shape"])


def _head_size(config):
    return config["hidden_size"] // config["num_attention_heads"]


def _paired_rows(rows, head_size):
    """Rotary embeddings pair a head's two halves in the source, and neighbouring rows in llama.cpp."""
    return np.arange(rows).reshape(-1, 2, head_size // 2).transpose(0, 2, 1).ravel()


if __name__ == "__main__":
    print(small_model_file())
