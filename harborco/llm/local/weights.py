"""Turns the name of a `local:` model into a GGUF file, and makes sure that a run keeps to the same weights."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harborco.errors import HarborcoError, InputError, require_extra, unknown
from harborco.llm.budget import Ledger
from harborco.llm.connection import Connection
from harborco.llm.local import hardware
from harborco.llm.local.hardware import gigabytes
from harborco.llm.services import model_of

DEFAULT_QUANTISATION = "Q4_0"
"""This is the quantisation that llama.cpp runs fastest on a processor."""

_NAME = re.compile(r"(?P<place>.+?)(?::(?P<quantisation>[\w.-]+))?", re.DOTALL)
_REPOSITORY = re.compile(r"(?:(?:https://)?(?:huggingface|hf)\.co/)?(?P<id>\w[\w.-]*/[\w.-]+)/?(?:@(?P<revision>\S+))?")
_SAMPLES = 1000
"""A file is recognised by this many blocks of it, since hashing many gigabytes would delay every start."""


class Weights(NamedTuple):
    file: Path
    name: str
    """The name that the journal and the methods paragraph give, such as `ORG/REPO at revision 1a2b3c, Q4_0`."""
    revision: str | None = None
    """The repository's commit, if the weights come from the hub."""


class _Name(NamedTuple):
    """The parts of `PATH[:QUANTISATION]` or `ORG/REPO[@REVISION][:QUANTISATION]`."""

    path: Path
    repository: str | None
    revision: str | None
    quantisation: str | None

    @classmethod
    def of(cls, agent: str, file: Path | None) -> "_Name":
        """Split a model's name into its parts. A path that exists wins over a repository of the same name."""
        parts = _NAME.fullmatch(model_of(agent))
        assert parts is not None
        path, on_hub = (file or Path(parts["place"])).expanduser(), _REPOSITORY.fullmatch(parts["place"])
        if file or path.exists() or path.suffix.lower() == ".gguf" or not on_hub:
            return cls(path, None, None, parts["quantisation"])
        return cls(path, on_hub["id"], on_hub["revision"], parts["quantisation"])


def local_path(agent: str) -> Path:
    """Return the file or folder that a local model's name stands for, if it is read as a path."""
    return _Name.of(agent, None).path


def check_name(agent: str, connection: Connection) -> None:
    """Make the quick checks of a local model, so that a wrong name is reported before any model is downloaded."""
    with _errors_naming(agent):
        name = _Name.of(agent, connection.file)
        if not name.repository and not name.path.is_dir():
            _from_file(name.path)
    require_extra("local", "xllamacpp", "gguf", "huggingface_hub", "psutil")


def find_weights(agent: str, connection: Connection, recall: Callable[[str], Any]) -> Weights:
    """Return a local model's weights, after downloading and converting whatever is not on this machine yet.

    `recall` reads the run folder's memos, so that a run goes on with the weights that it began with.
    """
    with _errors_naming(agent):
        path, repository, revision, quantisation = _Name.of(agent, connection.file)
        if repository:
            weights = _from_hub(repository, recall(f"revision of {agent}") or revision, quantisation)
        else:
            weights = _from_folder(path.resolve(), quantisation) if path.is_dir() else _from_file(path)
        hardware.allowance_for(weights.file, connection)
    if recall(f"weights of {agent}") not in (None, _fingerprint(weights.file)):
        raise HarborcoError(
            f"{agent}: these are not the weights that the run began with. Rename the model, or use another --out."
        )
    return weights


def remember_weights(agent: str, weights: Weights, ledger: Ledger) -> None:
    """Save in the run folder which weights a model's name stands for, since a trial's id holds only the name."""
    ledger.remember(f"weights of {agent}", _fingerprint(weights.file))
    ledger.remember(f"revision of {agent}", weights.revision)


@contextmanager
def _errors_naming(agent: str) -> Iterator[None]:
    """Put the model's name at the start of any error's message."""
    try:
        yield
    except HarborcoError as error:
        raise HarborcoError(f"{agent}: {error}") from None
    except OSError as error:
        raise HarborcoError(f"{agent}: cannot use {error.filename or 'the disk'} ({error.strerror}).") from None


def _from_file(file: Path) -> Weights:
    if not file.exists():
        raise InputError(
            f"cannot read {file}. Name a GGUF file, a model's folder, or ORG/REPO on the Hugging Face hub."
        )
    with file.open("rb") as opened:
        if opened.read(4) != b"GGUF":
            raise InputError(f"{file} is not a GGUF file. For safetensors, name the folder that holds them.")
    return Weights(file.absolute(), file.name)


def _from_folder(folder: Path, quantisation: str | None) -> Weights:
    from harborco.llm.local import convert, hub

    names = sorted(file.name for file in folder.iterdir() if file.is_file())
    if hub.should_use_gguf(names, quantisation):
        return _from_file(folder / hub.choose_gguf(names, quantisation)[0])
    convert.check_convertible(folder)
    quantisation, files = _target_quantisation(quantisation), convert.weight_files(folder)
    stats = {name: (folder / name).stat() for name in hub.needed_to_convert(names)}
    state = _short_hash([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()])
    target = hub.conversions_folder(f"folders/{_short_hash(str(folder))}") / f"{state}-{quantisation}.gguf"
    if not target.exists():
        for outdated in target.parent.glob(f"*-{quantisation}.gguf"):
            outdated.unlink()
        _convert(folder, target, quantisation, sum(file.stat().st_size for file in files))
    return Weights(target, f"{folder.name}, {quantisation}")


def _from_hub(repository: str, revision: str | None, quantisation: str | None) -> Weights:
    from harborco.llm.local import convert, hub

    snapshot = hub.Snapshot.of(repository, revision)
    origin = f"{repository} at revision {snapshot.commit}"
    if hub.should_use_gguf(snapshot.files, quantisation):
        files = hub.choose_gguf(snapshot.files, quantisation)
        size, missing = snapshot.sizes(files)
        _check_and_announce(repository, missing, converted=0, loaded=size)
        return Weights(_from_file(snapshot.download(files) / files[0]).file, f"{origin}, {files[0]}", snapshot.commit)
    quantisation = _target_quantisation(quantisation)
    target = hub.conversions_folder(repository) / f"{snapshot.commit}-{quantisation}.gguf"
    if not target.exists():
        needed = hub.needed_to_convert(snapshot.files)
        files = [name for name in needed if name.endswith(".safetensors")]
        if not files:
            raise InputError(f"this repository has neither GGUF files nor safetensors. {convert.OTHER_WAYS}")
        convert.check_convertible(snapshot.download([name for name in needed if name not in files], quietly=True))
        size, missing = snapshot.sizes(files)
        converted = convert.converted_size(size, quantisation)
        _check_and_announce(repository, missing, converted, loaded=converted)
        _convert(snapshot.download(files), target, quantisation, size)
    return Weights(target, f"{origin}, {quantisation}", snapshot.commit)


def _target_quantisation(quantisation: str | None) -> str:
    from harborco.llm.local.convert import QUANTISATIONS

    name = (quantisation or DEFAULT_QUANTISATION).upper()
    if name not in QUANTISATIONS:
        raise unknown("quantisation for safetensors", quantisation, QUANTISATIONS)
    return name


def _check_and_announce(repository: str, download: int, converted: int, loaded: int) -> None:
    """Refuse a model that this machine cannot hold before it is downloaded, and say what the download will take."""
    from harborco.llm.local.hub import cache_folder

    hardware.check_memory(loaded)
    _check_disk(cache_folder(), download + converted)
    if download:
        then = f" Converting it then takes up to {gigabytes(converted)} more." if converted else ""
        print(f"Downloading {gigabytes(download)} of {repository} into {cache_folder()}.{then}", file=sys.stderr)


def _check_disk(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise HarborcoError(
            f"this model needs {gigabytes(needed)} of disk space in {folder}, and {gigabytes(free)} is free. "
            "Make room, or set HF_HOME to a folder on a larger disk."
        )


def _convert(folder: Path, target: Path, quantisation: str, size: int) -> None:
    from huggingface_hub.utils import tqdm

    from harborco.llm.local import convert

    with _locked_temporary(target) as unfinished:
        if not target.exists():  # Another run may have converted it while this one waited.
            _check_disk(target.parent, convert.converted_size(size, quantisation))
            track = partial(tqdm, desc=f"Converting to {quantisation}, once", unit=" tensors", disable=None)
            convert.convert(folder, unfinished, quantisation, track)
            unfinished.rename(target)


@contextmanager
def _locked_temporary(target: Path) -> Iterator[Path]:
    """Yield a temporary path for `target`. One process holds it at a time, and an unfinished file there is deleted."""
    from filelock import FileLock

    unfinished = target.with_suffix(".part")
    with FileLock(target.with_suffix(".lock")):
        try:
            yield unfinished
        finally:
            unfinished.unlink(missing_ok=True)


def _short_hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        size, samples = file.seek(0, os.SEEK_END), hashlib.sha256()
        for offset in range(0, size, size // _SAMPLES + 1):
            file.seek(offset)
            samples.update(file.read(4096))
    return f"{size} {samples.hexdigest()}"
