"""Converts a folder of safetensors, as `transformers` saves a model, into the GGUF file that llama.cpp reads."""

import json
import math
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Precision
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from harborco.errors import InputError

ARCHITECTURES = ("llama", "smollm3", "granite")
"""The architectures that can be converted. The tests compare each one's predictions with those of `transformers`."""
QUANTISATIONS = {"Q4_0": Precision.Q4_0, "Q8_0": Precision.Q8_0, "F16": Precision.F16}
OTHER_WAYS = (
    "Name a GGUF repository of this model, as in local:ORG/MODEL-GGUF, or convert it with llama.cpp's "
    "convert_hf_to_gguf.py, or serve it with vLLM and use vllm:MODEL."
)

_BLOCK = 32
"""In Q4_0 and Q8_0, this many weights share one scale."""
_WEIGHTS_PER_PIECE = 2**18
"""Quantising makes several passes over its input, so a piece should fit in the processor's cache."""
_LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
_WORD_SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (_LLAMA_3_WORDS, "ByteLevel"): "llama-bpe",
}
"""llama.cpp's name for each series of steps by which a tokenizer splits text into words."""
_USUAL_SETTINGS = {
    "quantization_config": None,
    "attention_bias": False,
    "mlp_bias": False,
    "hidden_act": "silu",
    "use_sliding_window": False,
    "no_rope_layer_interval": 4,
}
"""A model with any other value for these is refused, since it would convert and then compute the wrong thing."""


class _Tensor(NamedTuple):
    name: str
    """The tensor's name in llama.cpp."""
    source: LocalTensor
    precision: Precision

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.source.shape, self.precision)


def check_convertible(folder: Path) -> None:
    """Raise an error if a model cannot be converted. It reads no weights, so it can run before they are downloaded."""
    if (folder / "adapter_config.json").exists() and not (folder / "config.json").exists():
        raise InputError("this is a LoRA adapter. Merge it into its model (PEFT's merge_and_unload), and save that.")
    config = _read(folder / "config.json")
    if (architecture := config.get("model_type")) not in ARCHITECTURES:
        known = ", ".join(ARCHITECTURES)
        raise InputError(f'Harborco converts the architectures {known}, and this is "{architecture}". {OTHER_WAYS}')
    unusual = [name for name, usual in _USUAL_SETTINGS.items() if config.get(name, usual) != usual]
    if _rope(config).get("rope_type", _rope(config).get("type", "default")) != "default":
        unusual.append("rope_scaling")
    if unusual:
        raise InputError(f"Harborco cannot convert a model with this {unusual[0]} in its config.json. {OTHER_WAYS}")
    _word_splitter(_read(folder / "tokenizer.json"))
    if not gguf.SpecialVocab(folder).chat_template:
        raise InputError("this model has no chat template, so it cannot take part in talks. Name its instruct version.")


def converted_size(safetensors_size: int, quantisation: str) -> int:
    """Return an upper estimate of the converted file's bytes, given safetensors with two bytes for each weight."""
    weights, size = gguf.GGML_QUANT_SIZES[QUANTISATIONS[quantisation]]
    return int(1.15 * safetensors_size / 2 * size / weights)


def convert(folder: Path, target: Path, quantisation: str, track: Callable[[list[Any]], Iterable[Any]] = iter) -> None:
    """Write a model as a GGUF file, with one tensor in memory at a time. `track` wraps the tensors to show progress."""
    config = _read(folder / "config.json")
    tensors = _tensors(folder, config, QUANTISATIONS[quantisation])
    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"])
    _add_sampling(writer, folder)
    for tensor in tensors:
        shape = tensor.byte_shape
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.uint8), math.prod(shape), tensor.precision)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for tensor in track(tensors):
                pieces = threads.map(partial(_requantised, tensor), _pieces(tensor, config))
                writer.write_tensor_data(np.concatenate(list(pieces)))
    finally:
        writer.close()


def _read(file: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(file.read_bytes())
    except FileNotFoundError:
        raise InputError(f"it has no {file.name}. Save both the model and its tokenizer there. {OTHER_WAYS}") from None
    except ValueError as error:
        raise InputError(f"its {file.name} is damaged ({error})") from None
    return content


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    """Return the settings of rotary embeddings, which version 5 of `transformers` saves under one key."""
    return config.get("rope_parameters") or {
        "rope_theta": config.get("rope_theta"),
        **(config.get("rope_scaling") or {}),
    }


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"] or 10_000)
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _word_splitter(tokenizer: dict[str, Any]) -> str:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = tuple(
        step.get("pattern", {}).get("Regex", step.get("type")) for step in splitter.get("pretokenizers", [splitter])
    )
    if tokenizer.get("normalizer") or steps not in _WORD_SPLITTERS:
        raise InputError(f"Harborco cannot convert this model's kind of tokenizer. {OTHER_WAYS}")
    return _WORD_SPLITTERS[steps]


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read(folder / "tokenizer.json")
    tokens = {number: (f"[PAD{number}]", gguf.TokenType.UNUSED) for number in range(size)}
    tokens |= {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    if len(tokens) > size:
        raise InputError(f"its tokenizer has {len(tokens):,} tokens, and its weights {size:,}. Save them together.")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_word_splitter(tokenizer))
    writer.add_token_list([text for text, _ in tokens.values()])
    writer.add_token_types([kind for _, kind in tokens.values()])
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False  # The chat template writes this token where it is wanted.
    special.add_to_gguf(writer, quiet=True)


def _add_sampling(writer: gguf.GGUFWriter, folder: Path) -> None:
    """Make the sampling settings that the model's makers advise its defaults, as llama.cpp's converter does."""
    file = folder / "generation_config.json"
    advised = _read(file) if file.exists() else {}
    adders: dict[str, Callable[[Any], None]] = {
        "temperature": writer.add_sampling_temp,
        "top_p": writer.add_sampling_top_p,
        "top_k": writer.add_sampling_top_k,
    }
    for name, add in adders.items():
        if advised.get(name) is not None:
            add(advised[name])


def _tensors(folder: Path, config: dict[str, Any], precision: Precision) -> list[_Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = []
    for file in weight_files(folder):
        for name, source in _tensors_in(file).items():
            new_name = names.get_name(name, [".weight"])
            if new_name is None or source.dtype not in ("F32", "F16", "BF16"):
                raise InputError(f"Harborco cannot convert the tensor {name} in {file.name}. {OTHER_WAYS}")
            tensors.append(_Tensor(new_name, source, _precision(new_name, source.shape, precision)))
    return tensors


def weight_files(folder: Path) -> list[Path]:
    """Return a model's safetensors files. Shards that its index does not name are left from an earlier save."""
    index = folder / "model.safetensors.index.json"
    if index.exists() and not (folder / "model.safetensors").exists():
        return [folder / Path(name).name for name in sorted(set(_read(index)["weight_map"].values()))]
    return [folder / "model.safetensors"]


def _tensors_in(file: Path) -> dict[str, LocalTensor]:
    try:
        tensors = SafetensorsLocal(file).tensors
    except (ValueError, KeyError) as error:
        raise InputError(f"{file.name} is damaged ({error})") from None
    if any(each.data_range.offset + each.data_range.size > file.stat().st_size for each in tensors.values()):
        raise InputError(f"{file.name} is cut short. Copy or download it again.")
    return tensors


def _precision(name: str, shape: tuple[int, ...], wanted: Precision) -> Precision:
    if len(shape) == 1:
        return Precision.F32
    if shape[-1] % _BLOCK:
        return Precision.F16
    # The vocabulary's tensors choose the next token, where four bits would cost the most accuracy.
    is_vocabulary = name in ("token_embd.weight", "output.weight")
    return Precision.Q8_0 if is_vocabulary and wanted == Precision.Q4_0 else wanted


def _pieces(tensor: _Tensor, config: dict[str, Any]) -> list[NDArray[np.uint8]]:
    """Return the tensor's rows of bytes in llama.cpp's order, in pieces of a few rows each."""
    shape = tensor.source.shape
    rows = tensor.source.mmap_bytes().reshape(math.prod(shape[:-1]), -1)
    if tensor.name.endswith(("attn_q.weight", "attn_k.weight")):
        # Rotary embeddings pair the two halves of a head in `transformers`, and neighbouring rows in llama.cpp.
        rows = rows[np.arange(len(rows)).reshape(-1, 2, _head_size(config) // 2).transpose(0, 2, 1).ravel()]
    step = max(1, _WEIGHTS_PER_PIECE // shape[-1])
    return [rows[start : start + step] for start in range(0, len(rows), step)]


def _requantised(tensor: _Tensor, rows: NDArray[np.uint8]) -> NDArray[np.uint8]:
    weights = gguf.dequantize(np.asarray(rows), Precision[tensor.source.dtype])
    return gguf.quantize(weights, tensor.precision).view(np.uint8)
