"""The stored forms of an evaluation: results.json, and an audit folder's manifest."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from evalsheet.errors import EvalsheetError
from evalsheet.results import InputFile, Results

MANIFEST = "manifest.json"

T = TypeVar("T")


@dataclass(kw_only=True)
class Manifest:
    """The hashes of an audit's inputs and outputs."""

    schema_version: Literal[1] = 1
    created: str
    inputs_folder: str | None
    """What the inputs' paths start from, relative to the manifest, if it is known and near."""
    inputs: list[InputFile]
    outputs: list[InputFile]


def results_json(results: Results) -> bytes:
    return to_json(results, inf_nan_mode="null") + b"\n"


def manifest_json(manifest: Manifest) -> bytes:
    return to_json(manifest, indent=2) + b"\n"


def results_schema() -> dict[str, Any]:
    return TypeAdapter(Results).json_schema()


def read_results(path: Path) -> Results:
    results = _read(path, Results)
    if not results.models or results.headline not in results.metric_notes:
        raise EvalsheetError(f"{path}: not as evalsheet writes it: it has no model or no headline.")
    return results


def read_manifest(folder: Path) -> Manifest:
    return _read(folder / MANIFEST, Manifest)


def inputs_folder(folder: Path) -> Path | None:
    """Where the inputs of the results in `folder` are, if a manifest says so."""
    way = read_manifest(folder).inputs_folder if (folder / MANIFEST).is_file() else None
    return None if way is None else (folder / way).resolve()


def way_to_inputs(out: Path, inputs: Path | None) -> str | None:
    """For the manifest. A way that leads through the root would give away an absolute path."""
    if inputs is None or inputs.resolve().parts[:2] != out.resolve().parts[:2]:
        return None
    return Path(os.path.relpath(inputs.resolve(), out.resolve())).as_posix()


def _read(path: Path, kind: type[T]) -> T:
    try:
        content = from_json(path.read_bytes())
        return TypeAdapter(kind).validate_python(content)
    except OSError as error:
        raise EvalsheetError(f"{path}: {error.strerror}.") from error
    except ValidationError as error:
        if isinstance(content, dict) and content.get("schema_version", 1) != 1:
            raise EvalsheetError(
                f"{path}: written by a newer evalsheet. Upgrade to open it."
            ) from None
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise EvalsheetError(
            f"{path}: not as evalsheet writes it: {place}: {fault['msg']}."
        ) from None
    except ValueError as error:
        raise EvalsheetError(f"{path}: not valid JSON: {error}.") from error
