"""Whether an audit's files are still those that were hashed."""

from pathlib import Path

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.sources import find_sources, named_data, sha256
from evalsheet.results import InputFile
from evalsheet.storage import MANIFEST, Manifest
from evalsheet.verify.verification import Verification
from evalsheet.wording import counted, listing


def check_hashes(found: Verification, kind: str, files: list[InputFile], folder: Path) -> None:
    """`kind` is input or output."""
    intact = []
    for file in files:
        if file.sha256 is None:
            found.not_checked.append(
                f"The {kind} {file.path} was passed in memory: it has no hash."
            )
        elif fault := _fault(file, folder):
            found.mismatches.append(f"The {kind} {file.path} {fault}.")
        else:
            intact.append(file.path)
    if intact:
        found.confirmed.append(
            f"The SHA-256 of {counted(len(intact), kind)} is as recorded: {listing(intact)}."
        )


def _fault(file: InputFile, folder: Path) -> str | None:
    path = folder / file.path
    try:
        if not path.is_file():
            return f"is missing from {folder}"
        digest = sha256(path)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    if digest == file.sha256:
        return None
    return f"has changed: its SHA-256 is {digest}, and {file.sha256} was recorded"


def note_unlisted(found: Verification, manifest: Manifest, folder: Path, start: Path) -> None:
    """Name the folder's other files, such as an earlier run's, so that none seems vouched for."""
    listed = {(folder / file.path).resolve() for file in manifest.outputs}
    listed |= {(start / file.path).resolve() for file in manifest.inputs}
    others = [
        path.name
        for path in sorted(folder.iterdir())
        if path.is_file() and path.name != MANIFEST and path.resolve() not in listed
    ]
    if others:
        found.not_checked.append(f"The manifest does not list {listing(others, most=10)}.")


def check_shards(found: Verification, config: Config, files: list[InputFile]) -> None:
    """A file that joined a glob or a folder changes the rows, though no hash changes."""
    recorded = {file.path for file in files}
    for data in dict.fromkeys(named_data(config)):
        try:
            sources = find_sources(data, config.folder)
        except EvalsheetError:
            continue  # each file that is gone has been named
        found.mismatches += [
            f"The file {source.name} was added to {data}: the evaluation did not read it."
            for source in sources
            if source.name not in recorded
        ]
