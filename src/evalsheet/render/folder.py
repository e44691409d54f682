"""Write a run's files: each whole or not at all, and never over an input."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from evalsheet import storage
from evalsheet.errors import EvalsheetError
from evalsheet.render.charts.studio import Studio, draw_here
from evalsheet.render.documents import Renderer
from evalsheet.render.formats import FONT_ADVICE, FORMATS, Files
from evalsheet.render.pdf import PdfError
from evalsheet.results import Format, InputFile, Results
from evalsheet.wording import quoted


@dataclass
class Written:
    paths: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: EvalsheetError | None = None
    """Why a PDF is missing from `paths`."""


def write_documents(
    results: Results,
    out: Path,
    formats: list[Format],
    inputs: Path | None,
    studio: Studio = draw_here,
) -> Written:
    """`inputs` is the folder that the inputs' paths start from."""
    renderer, written = Renderer(results, studio), Written()
    files: Files = {}
    for build in (build for name, build in FORMATS.items() if name in formats):
        try:
            files |= build(renderer)
        except PdfError as error:
            written.error = error
    if "audit.pdf" in files:
        files[storage.MANIFEST] = _manifest(results, files, out, inputs)
    if renderer.lacking:
        lacking = quoted("".join(sorted(renderer.lacking)))
        written.warnings.append(f"No font has {lacking}, so they show as boxes. {FONT_ADVICE}")
    contents = {out / name: content for name, content in files.items()}
    try:
        _protect_inputs(results, list(contents), inputs or Path())
        _write_all(contents)
    except OSError as error:
        raise EvalsheetError(f"Could not write to {out}: {error.strerror}.") from error
    written.paths = list(contents)
    return written


def _manifest(results: Results, files: Files, out: Path, inputs: Path | None) -> bytes:
    outputs = [
        InputFile(name, hashlib.sha256(content).hexdigest(), len(content))
        for name, content in sorted(files.items())
    ]
    manifest = storage.Manifest(
        created=results.provenance.created,
        inputs_folder=storage.way_to_inputs(out, inputs),
        inputs=results.provenance.inputs,
        outputs=outputs,
    )
    return storage.manifest_json(manifest)


def _protect_inputs(results: Results, targets: list[Path], inputs: Path) -> None:
    templates = results.provenance.config.get("templates")
    read = [inputs / file.path for file in results.provenance.inputs if file.sha256]
    read += [inputs / str(templates) / name for name in results.templates]
    for target in filter(Path.exists, targets):
        if target.is_dir():
            raise EvalsheetError(f"{target} is a folder. Move it, or choose another with --out.")
        if any(path.exists() and path.samefile(target) for path in read):
            raise EvalsheetError(f"{target} is an input. Choose another folder with --out.")


def _write_all(contents: dict[Path, bytes]) -> None:
    """All are written before any is put in place, so a full disk leaves the old set as it was."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
