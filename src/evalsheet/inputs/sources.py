"""Where data comes from: files, globs and folders of shards, and frames in memory."""

import glob
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.results import InputFile


@dataclass(frozen=True)
class Source:
    """One file, named relative to the config, or one frame."""

    name: str
    path: Path | None = None
    frame: Any = None


def named_data(config: Config) -> list[Any]:
    """Every file, glob, folder or frame of rows that the config names."""
    entries = [config.truth, *(data for m in config.predictions for data in (m.test, m.validation))]
    return [data for data in entries if data is not None]


def find_sources(data: Any, folder: Path) -> list[Source]:
    """The shards that a config entry names, in natural order."""
    if not isinstance(data, str):
        return [Source("DataFrame", frame=data)]
    path = folder / Path(data).expanduser()
    if path.is_file():
        paths = [path]
    elif path.is_dir():
        paths = [shard for shard in path.rglob("*") if _is_shard(shard, path)]
    elif path.exists():
        raise EvalsheetError(f"{data}: a pipe cannot be read twice and hashed. Save it as a file.")
    else:
        matches = glob.glob(data, root_dir=folder, recursive=True)  # noqa: PTH207 (may be absolute)
        paths = [folder / match for match in matches if (folder / match).is_file()]
    if not paths:
        raise EvalsheetError(
            f"{data}: no such file, in {folder}. Paths in a config start from the config's folder."
        )
    paths.sort(key=lambda shard: natural_order(str(shard)))
    return [Source(relative_name(shard, folder), shard) for shard in paths]


def single_source(data: Any, folder: Path) -> Source:
    sources = find_sources(data, folder)
    if len(sources) > 1:
        raise EvalsheetError(f"{data} matches {len(sources)} files, but one is needed here.")
    return sources[0]


def _is_shard(path: Path, folder: Path) -> bool:
    # Spark, Hadoop and Office leave _SUCCESS, .crc and ~$ lock files beside the data.
    hidden = any(part.startswith((".", "_", "~$")) for part in path.relative_to(folder).parts)
    return path.is_file() and not hidden


def relative_name(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def describe(sources: list[Source]) -> str:
    more = f" and {len(sources) - 1:,} more" if len(sources) > 1 else ""
    return sources[0].name + more


def natural_order(text: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"0*([0-9]+)", text.casefold())
    return [(len(part), part) if i % 2 else part for i, part in enumerate(parts)], text


def fingerprint(source: Source) -> InputFile:
    if source.path is None:
        return InputFile(source.name, None, None)
    return InputFile(source.name, sha256(source.path), source.path.stat().st_size)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
