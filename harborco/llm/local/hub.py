"""Chooses the files that a model needs from a Hugging Face repository, and gets them through the hub's own cache."""

import glob
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils import disable_progress_bars

from harborco.errors import HarborcoError, InputError
from harborco.llm.diagnosis import printable

PREFERRED = ("Q4_0", "Q4_K_M", "Q4_K_S", "IQ4_NL", "IQ4_XS", "MXFP4", "Q5_K_M", "Q6_K", "Q8_0", "F16", "BF16")
"""The quantisations to look for in a GGUF repository when none is named. The fastest of good quality comes first."""

_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
_FOR_CONVERTING = re.compile(
    r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?|(adapter_|generation_|tokenizer_)?config\.json|tokenizer\.json"
    r"|chat_template\.(jinja|json)"
)
_NO_CONNECTION = (errors.HTTPError, errors.LocalEntryNotFoundError, ConnectionError, TimeoutError)
_SMALL_FILES = ["config.json", ".gitattributes"]
_ANSWER_SECONDS = 20


class Snapshot(NamedTuple):
    """A repository on the hub at one commit, with the names of its files."""

    repository: str
    commit: str
    files: list[str]

    @classmethod
    def of(cls, repository: str, revision: str | None) -> "Snapshot":
        """Return a repository at this revision. If the hub cannot be reached, return the snapshot in the cache."""
        with _plain_errors():
            try:
                info = huggingface_hub.model_info(repository, revision=revision, timeout=_ANSWER_SECONDS)
            except _NO_CONNECTION as error:
                if isinstance(error, errors.HfHubHTTPError) and error.response.status_code < 500:
                    raise
                return cls._cached(repository, revision, error)
            with disable_progress_bars():  # This tells the cache the branch's commit, for use offline.
                huggingface_hub.snapshot_download(repository, revision=revision, allow_patterns=_SMALL_FILES)
        return cls(repository, str(info.sha), sorted(file.rfilename for file in info.siblings or ()))

    @classmethod
    def _cached(cls, repository: str, revision: str | None, cause: Exception) -> "Snapshot":
        try:
            found = huggingface_hub.snapshot_download(
                repository, revision=revision, allow_patterns=_SMALL_FILES, local_files_only=True
            )
        except errors.LocalEntryNotFoundError:
            raise HarborcoError(
                f"the Hugging Face hub cannot be reached ({printable(cause)}), and this model is not in its cache."
            ) from None
        folder = Path(found)
        return cls(repository, folder.name, sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.*")))

    def sizes(self, files: Sequence[str]) -> tuple[int, int]:
        """Return the bytes of these files, and the bytes of those that are not in the cache yet."""
        cached = missing = 0
        for name in files:
            if isinstance(path := self._in_cache(name), str):
                cached += Path(path).stat().st_size
                continue
            with _plain_errors():
                address = huggingface_hub.hf_hub_url(self.repository, name, revision=self.commit)
                missing += huggingface_hub.get_hf_file_metadata(address).size or 0
        return cached + missing, missing

    def download(self, files: Sequence[str], quietly: bool = False) -> Path:
        """Download any of these files that are missing, and return the folder in the cache that holds them."""
        is_quiet = quietly or all(isinstance(self._in_cache(name), str) for name in files)
        patterns = [glob.escape(name) for name in files]
        with _plain_errors(), disable_progress_bars() if is_quiet else nullcontext():
            return Path(
                huggingface_hub.snapshot_download(self.repository, revision=self.commit, allow_patterns=patterns)
            )

    def _in_cache(self, name: str) -> object:
        return huggingface_hub.try_to_load_from_cache(self.repository, name, revision=self.commit)


def cache_folder() -> Path:
    folder = Path(huggingface_hub.constants.HF_HUB_CACHE)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def conversions_folder(model: str) -> Path:
    """Return the folder that keeps a model's converted files, beside the hub's cache."""
    return huggingface_hub.cached_assets_path(
        "harborco", *model.split("/"), assets_dir=huggingface_hub.constants.HF_ASSETS_CACHE
    )


def needed_to_convert(files: Sequence[str]) -> list[str]:
    return [name for name in files if _FOR_CONVERTING.fullmatch(name)]


def should_use_gguf(files: Sequence[str], quantisation: str | None) -> bool:
    """Return whether to use a GGUF file. If there are safetensors too, it must have any quantisation that is named."""
    models = _gguf_models(files)
    if quantisation and any(name.endswith(".safetensors") for name in files):
        return bool(_with_quantisation(quantisation, models))
    return bool(models)


def choose_gguf(files: Sequence[str], quantisation: str | None) -> list[str]:
    """Return the GGUF file to use, or all of its shards. `quantisation` may also be a file's name."""
    models = _gguf_models(files)
    if quantisation is None and len(models) == 1:
        return next(iter(models.values()))
    for wanted in [quantisation] if quantisation else PREFERRED:
        found = _with_quantisation(wanted, models)
        if len(found) == 1:
            return models[found[0]]
    fault = f'no single GGUF file is "{quantisation}"' if quantisation else "it is not clear which GGUF file to use"
    names = ", ".join(Path(name).name for name in models)
    raise InputError(f"{fault}. After the model's name, put a colon and one of: {names}")


def _gguf_models(files: Sequence[str]) -> dict[str, list[str]]:
    """Return each model's shards, by its name without a shard's number. GGUF files that are no models are left out."""
    models: dict[str, list[str]] = {}
    for name in sorted(files):
        if name.lower().endswith(".gguf") and not re.search("mmproj|imatrix", name, re.IGNORECASE):
            models.setdefault(_SHARD.sub("", name), []).append(name)
    return models


def _with_quantisation(quantisation: str, models: dict[str, list[str]]) -> list[str]:
    ending = re.compile(rf"(^|[-._/]){re.escape(quantisation.removesuffix('.gguf'))}\.gguf$", re.IGNORECASE)
    return [name for name in models if ending.search(name)]


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Turn the hub's errors into messages that name the cause."""
    try:
        yield
    except errors.GatedRepoError:
        raise HarborcoError(
            "this repository is gated. Accept its terms on its page at huggingface.co, and log in: hf auth login"
        ) from None
    except errors.RevisionNotFoundError:
        raise HarborcoError("the repository has no such revision.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise HarborcoError(
            "there is no such folder here, and no such repository on the Hugging Face hub. Check its spelling. "
            "If it is private, log in: hf auth login"
        ) from None
    except errors.HfHubHTTPError as error:
        reason = printable(error.server_message or error.response.reason_phrase)
        raise HarborcoError(f"the Hugging Face hub answered HTTP {error.response.status_code} ({reason}).") from None
    except (*_NO_CONNECTION, OSError, RuntimeError) as error:  # The hub's Xet downloader raises RuntimeError.
        raise HarborcoError(
            f"the download was interrupted ({printable(error)}). Run the same command again: whole files are kept."
        ) from None
