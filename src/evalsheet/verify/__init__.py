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
from evalsheet.verify.verdict import check_verdict
from evalsheet.verify.verification import Ledger, Verification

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
    start = inputs or storage.inputs_folder(folder) or Path.cwd()
    if manifest.inputs and not any(
        (start / file.path).exists() or not file.sha256 for file in manifest.inputs
    ):
        raise EvalsheetError(
            f"{folder}: none of its inputs, such as {manifest.inputs[0].path}, is in {start}. "
            "Pass the config's folder with --inputs."
        )
    check_hashes(found, "output", manifest.outputs, folder)
    check_hashes(found, "input", manifest.inputs, start)
    note_unlisted(found, manifest, folder, start)
    if RESULTS not in [file.path for file in manifest.outputs]:
        found.mismatches.append(f"The manifest has no hash of {RESULTS}.")
    ledger = Ledger(found)
    try:
        results = storage.read_results(folder / RESULTS)
        if results.provenance.inputs != manifest.inputs:
            found.mismatches.append(f"The manifest and {RESULTS} record different inputs.")
        _recompute(ledger, results, start)
    except EvalsheetError as error:
        found.mismatches.append(f"The figures could not be recomputed. {error}")
    ledger.close()
    return found


def _recompute(ledger: Ledger, results: Results, start: Path) -> None:
    config, files = load_config(results.provenance.config, start), results.provenance.inputs
    if [model.name for model in config.predictions] != [model.name for model in results.models]:
        raise EvalsheetError("The stored models are not the config's.")
    check_verdict(ledger, config, results)
    if any(file.sha256 is None for file in files):
        ledger.found.not_checked.append("No figure was recomputed: not all the rows are in files.")
        return
    check_shards(ledger.found, config, files)
    if not all((start / file.path).is_file() for file in files):
        raise EvalsheetError("If the inputs have moved, pass the config's folder as --inputs.")
    from evalsheet.verify.figures import check_figures  # scikit-learn is slow to import

    check_figures(ledger, config, results)
