"""Spreadsheets: xlsx and its relatives."""

from typing import Any

from evalsheet.config.yaml_text import as_yaml
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats.records import ListTable
from evalsheet.inputs.formats.table import (
    ReadOptions,
    Table,
    filled,
    find_header,
    known_names,
    no_rows,
)
from evalsheet.inputs.sources import Source
from evalsheet.wording import listing, quoted, suggestion


def open_workbook(source: Source, options: ReadOptions) -> Table:
    rows = _sheet(source, options)
    at = find_header(rows, options)
    header = ["" if cell == "" else str(_value(cell)) for cell in rows[at]]
    columns = [[_value(row[index]) for row in rows[at + 1 :]] for index in range(len(header))]
    table = ListTable(source, header, columns, "row", at + 2)
    table.missing_hint = " A formula has no stored value until a spreadsheet program saves it."
    return table


def _value(cell: Any) -> Any:
    """A sheet keeps every number as a float, and would turn the id 7 into 7.0."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return None if cell == "" else cell


def _sheet(source: Source, options: ReadOptions) -> list[list[Any]]:
    """The cells of the sheet that is named, or of the only one that could hold predictions."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(str(source.path)) as book:
            if options.sheet and options.sheet not in book.sheet_names:
                advice = suggestion(options.sheet, book.sheet_names)
                raise EvalsheetError(f"{source.name}: no sheet {quoted(options.sheet)}. {advice}")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for name in ([options.sheet] if options.sheet else book.sheet_names)
            }
    except CalamineError as error:
        raise EvalsheetError(f"{source.name}: not a readable workbook: {error}") from error
    used = {name: rows for name, rows in sheets.items() if any(map(filled, rows))}
    named = {
        name: rows
        for name, rows in used.items()
        if known_names(rows[find_header(rows, options)], options)
    }
    if not (found := named or used):
        raise no_rows(source)
    if len(found) > 1:
        choices = listing((f"`sheet: {as_yaml(name)}`" for name in found), last="or")
        raise EvalsheetError(f"{source.name}: several sheets could be meant. Add {choices}.")
    return next(iter(found.values()))
