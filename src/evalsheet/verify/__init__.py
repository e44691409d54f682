"""Check an audit folder: its files against their hashes, and its figures against scikit-learn.

The rows are read by the code that read them for the report. All arithmetic is done afresh, so
nothing here may use `evalsheet.metrics` or `evalsheet.tally`.
"""

from pathlib import Path

from evalsheet import storage
from evalsheet.config import load_config
from evalsheet.errors import EvalsheetError
from evalsheet.results import Results
from evalsheet.verify.files import check_hashes, check_shards, note_unlisted
from evalsheet.verify.verification import Verification

__all__ = ["Verification", "verify"]

RESULTS = "results.json"


def verify(folder: Path, inputs: Path | None = None) -> Verification:
    """`inputs` is what the inputs' paths start from, if that is not where the manifest says."""
    if not (folder / storage.MANIFEST).is_file():
        raise EvalsheetError(
            f"{folder}: no {storage.MANIFEST} here. Pass a folder that "
            "`evalsheet report --format audit` wrote."
        )
    if inputs is not None and not inputs.is_dir():
        raise EvalsheetError(f"{inputs}: no such folder. Pass the one that held the config.")
    manifest, found = storage.read_manifest(folder), Verification()
    start = inputs or storage.inputs_folder(folder)
    check_hashes(found, "output", manifest.outputs, folder)
    check_hashes(found, "input", manifest.inputs, start)
    note_unlisted(found, manifest, folder, start)
    if RESULTS not in [file.path for file in manifest.outputs]:
        found.mismatches.append(f"The manifest has no hash of {RESULTS}.")
    try:
        results = storage.read_results(folder / RESULTS)
        if results.provenance.inputs != manifest.inputs:
            found.mismatches.append(f"The manifest and {RESULTS} record different inputs.")
        _recompute(found, results, start)
    except EvalsheetError as error:
        found.mismatches.append(f"The figures could not be recomputed. {error}")
    return found


def _recompute(found: Verification, results: Results, start: Path) -> None:
    if any(file.sha256 is None for file in results.provenance.inputs):
        found.not_checked.append("No figure was recomputed: not all the rows are in files.")
        return
    from evalsheet.verify.figures import check_figures  # scikit-learn is slow to import

    config = load_config(results.provenance.config, start)
    check_shards(found, config, results.provenance.inputs)
    check_figures(found, config, results)
