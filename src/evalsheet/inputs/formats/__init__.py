"""File formats. Each opens as a `Table`: a header, and batches of the columns asked for."""

from evalsheet.config import Config
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.columnar import FeatherTable, ParquetTable, open_frame
from evalsheet.inputs.formats.records import open_json
from evalsheet.inputs.formats.table import COMPRESSIONS, ReadOptions, Table, reading
from evalsheet.inputs.formats.text import open_plain_text
from evalsheet.inputs.formats.workbook import open_workbook
from evalsheet.inputs.names import expected_names
from evalsheet.inputs.sources import Source

__all__ = [
    "FEATHER",
    "JSON_LINES",
    "PARQUET",
    "ReadOptions",
    "Table",
    "format_suffix",
    "open_table",
    "read_options",
]

PARQUET = (".parquet", ".pq")
FEATHER = (".feather", ".arrow", ".ipc")
JSON_LINES = (".jsonl", ".ndjson")
_PICKLES = (".pkl", ".pickle", ".joblib", ".npy", ".npz", ".pt", ".pth")


def read_options(config: Config) -> ReadOptions:
    labels = frozenset(config.classes or ())
    return ReadOptions(config.encoding, config.sheet, expected_names(config), labels)


def format_suffix(source: Source) -> str:
    """The suffix that names the format, looking through any compression."""
    if source.path is None:
        return ""
    suffix = source.path.suffix.lower()
    return source.path.with_suffix("").suffix.lower() if suffix in COMPRESSIONS else suffix


def open_table(source: Source, options: ReadOptions) -> Table:
    suffix = format_suffix(source)
    if suffix in _PICKLES:
        raise EvalsheetError(
            f"{source.name}: {suffix} files can hold pickles, which run code when opened. "
            "Save the predictions as CSV or Parquet."
        )
    with reading(source):
        if source.path is None:
            return open_frame(source)
        if suffix in PARQUET:
            return ParquetTable(source)
        if suffix in FEATHER:
            return FeatherTable(source)
        if suffix in (".json", *JSON_LINES):
            return open_json(source, options, suggests_lines=suffix in JSON_LINES)
        if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            return open_workbook(source, options)
        return open_plain_text(source, options)
