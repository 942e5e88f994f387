"""Decides how much of this machine's memory and how many of its cores a local model gets."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from harborco.errors import HarborcoError
from harborco.llm.connection import Connection

MOST_SLOTS = 4
"""llama.cpp multiplies four tokens at a time on a processor, so a fifth call at once adds no speed there."""
MOST_CACHE = 8 * 2**30
_HEADER_BYTES = 2**16


class Allowance(NamedTuple):
    """The share of this machine that one local model may use."""

    threads: int
    slots: int
    context: int
    """The number of tokens that each slot holds."""
    cache: int
    """The bytes of temporary files that may hold recurring starts of prompts, so that each is computed once."""


def allowance_for(file: Path, connection: Connection) -> Allowance:
    """Return a model's allowance, or raise an error if it does not fit in memory.

    Unless the study sets their number, the slots take at most half of the memory that the weights leave.
    """
    import psutil

    weights, per_slot = _size(file), _bytes_per_token(file) * connection.context
    check_memory(weights, per_slot * (connection.slots or 1))
    spare = max(0, psutil.virtual_memory().available - weights)
    graphics = _graphics_memory()
    for_slots = max(0, graphics - weights) if graphics else spare // 2
    slots = connection.slots or max(1, min(MOST_SLOTS, for_slots // max(per_slot, 1)))
    cache = min(MOST_CACHE, shutil.disk_usage(tempfile.gettempdir()).free // 2)
    return Allowance(connection.threads or _cores(), slots, connection.context, cache)


def check_memory(weights: int, contexts: int = 0) -> None:
    """Raise an error if so many bytes of weights and contexts exceed all the memory of this machine."""
    import psutil

    total = psutil.virtual_memory().total + _graphics_memory()
    if weights + contexts > total:
        parts = f" ({gigabytes(contexts)} of it for its context)" if contexts else ""
        way = "Lower `context` or `slots` in the study" if weights < total else "Name a smaller model or quantisation"
        raise HarborcoError(
            f"this model needs {gigabytes(weights + contexts)} of memory{parts}, and this machine has "
            f"{gigabytes(total)}. {way}."
        )


def gigabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e8 else f"{size / 1e6:,.1f} MB"


def _cores() -> int:
    """Return how many physical cores this process may use. More threads than that would hold each other up."""
    import psutil

    physical = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical


def _graphics_memory() -> int:
    import xllamacpp

    cards = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU
    return sum(device["memory_free"] for device in xllamacpp.get_device_info() if device["type"] == cards)


def _size(file: Path) -> int:
    """Return the bytes of a GGUF file, together with the model's other shards if it has any."""
    stem, is_shard, _ = file.name.rpartition("-00001-of-")
    shards = [each for each in file.parent.iterdir() if each.name.startswith(f"{stem}-0")] if is_shard else [file]
    return sum(shard.stat().st_size for shard in shards)


def _bytes_per_token(file: Path) -> int:
    """Return the bytes that a token's keys and values take in a context, or 0 if the file's header does not say.

    `gguf.GGUFReader` would first spend many seconds on the vocabulary, which follows these numbers.
    """
    with file.open("rb") as opened:
        # An entry of the header is a dotted name, the type 4 for a 32-bit number, and then that number.
        pairs = re.findall(rb"\.([a-z_]+)\x04\x00\x00\x00(.{4})", opened.read(_HEADER_BYTES), re.DOTALL)
    shape = {name.decode(): int.from_bytes(number, "little") for name, number in pairs}
    head_size = shape.get("key_length") or shape.get("embedding_length", 0) // (shape.get("head_count") or 1)
    numbers_per_key = shape.get("block_count", 0) * shape.get("head_count_kv", 0) * head_size
    return numbers_per_key * 2 * 2  # A token has a key and a value, and each number takes two bytes.
