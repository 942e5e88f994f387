"""A report's folder. A new report replaces the files of the last one, and never anything else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from harborco.errors import HarborcoError, InputError

MANIFEST = ".report-files"
_FOLDERS = ("tables", "figures", "viewer")


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write to, whose files then replace the earlier report. After an error, that stays."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".report-lock", blocking=False):
            _refuse_other_files(folder, {"index.html"})
            draft = folder / ".report-draft"
            shutil.rmtree(draft, ignore_errors=True)  # left by a report that was killed
            try:
                draft.mkdir()
                for name in _FOLDERS:
                    (draft / name).mkdir()
                yield draft
                _publish(draft, folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except Timeout:
        raise HarborcoError(f"{folder}: another report is being written there. Wait, or use another --out.") from None
    except OSError as error:
        raise HarborcoError(f"{folder}: cannot write the report ({error.strerror}). Use another --out.") from None


def written_files(folder: Path, subfolder: str) -> list[Path]:
    return [folder / name for name in sorted(_read_manifest(folder)) if name.startswith(f"{subfolder}/")]


def _publish(draft: Path, folder: Path) -> None:
    new = {path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()}
    old = _read_manifest(folder)
    _refuse_other_files(folder, new)
    _write_manifest(folder, old | new)  # so that an interrupted move leaves no file unaccounted for
    for name in new:
        (folder / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(folder / name)
    for name in old - new:
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, new)
    for name in _FOLDERS:
        with suppress(OSError):
            (folder / name).rmdir()


def _refuse_other_files(folder: Path, names: set[str]) -> None:
    if clashes := sorted(name for name in names - _read_manifest(folder) if (folder / name).exists()):
        raise InputError(f"{folder / clashes[0]} is not from an earlier report. Move it, or use another --out.")


def _read_manifest(folder: Path) -> set[str]:
    """Return the files that the last report wrote, by its manifest.

    The manifest may have come with someone else's run, so it is only believed about places that a report writes to.
    """
    manifest = folder / MANIFEST
    names = manifest.read_text("utf-8", "replace").splitlines() if manifest.is_file() else []
    places = [name for name in _FOLDERS if not (folder / name).is_symlink()]
    ours = (name for name in names if str(PurePosixPath(name).parent) in places and "\\" not in name)
    return {name for name in {*ours, *({"index.html"} & set(names))} if (folder / name).is_file()}


def _write_manifest(folder: Path, names: set[str]) -> None:
    (folder / MANIFEST).unlink(missing_ok=True)
    (folder / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
