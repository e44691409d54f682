"""What every format provides, and what they share: opening a file and finding its header."""

import io
import lzma
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO, Any

import pyarrow as pa

from evalsheet.errors import EvalsheetError
from evalsheet.inputs.names import folded
from evalsheet.inputs.sources import Source

Batches = Generator[pa.RecordBatch, None, None]

TITLE_ROWS = 50
COMPRESSIONS = {
    ".gz": "gzip",
    ".gzip": "gzip",
    ".bz2": "bz2",
    ".zst": "zstd",
    ".lz4": "lz4",
    ".xz": "xz",
    ".zip": "zip",
}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    sheet: str | None = None
    names: frozenset[str] = frozenset()
    """Column names, folded, that tell the header from a title above it."""
    labels: frozenset[str] = frozenset()
    """The classes that the config lists, which are no header."""


class Table(ABC):
    """Records under a header. Records are numbered from 0, as `batches` gives them."""

    source: Source
    header: list[str]
    missing_hint = ""
    keeps_blanks = False
    """Whether an empty record is a row with missing values, not a gap to skip."""

    @abstractmethod
    def batches(self, columns: list[int]) -> Batches:
        """The columns at those positions, in that order."""

    @contextmanager
    def streaming(self, columns: list[int]) -> Iterator[Iterator[pa.RecordBatch]]:
        """`batches`, for one who may stop early: Arrow reads ahead until the file is closed."""
        with reading(self.source), closing(self.batches(columns)) as batches:
            yield batches

    def places(self, records: list[int]) -> list[str]:
        """Where someone with the file open would find some records."""
        return [f"row {record + 1}" for record in records]

    def place(self, record: int) -> str:
        return self.places([record])[0]

    def find(self, name: str) -> list[int]:
        """The columns called `name`: exactly, or else in another case or spacing."""
        exact, alike = self._positions
        return exact.get(name) or alike.get(folded(name), [])

    @cached_property
    def _positions(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        exact: dict[str, list[int]] = {}
        alike: dict[str, list[int]] = {}
        for index, name in enumerate(self.header):
            exact.setdefault(name, []).append(index)
            alike.setdefault(folded(name), []).append(index)
        return exact, alike


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """Turn what the parsers raise into a message about the file."""
    try:
        yield
    except (
        OSError,
        EOFError,
        UnicodeError,
        lzma.LZMAError,
        zlib.error,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise wrong_encoding(source) from error
        raise EvalsheetError(f"{source.name}: cannot be read: {error}") from error


def wrong_encoding(source: Source) -> EvalsheetError:
    return EvalsheetError(
        f"{source.name}: not text in the expected encoding. Save it as UTF-8, or name its "
        "encoding in the config, as in `encoding: cp1252` or `encoding: utf-16`."
    )


def open_bytes(source: Source) -> IO[bytes]:
    """The file's content, decompressed if its suffix says so."""
    assert source.path
    compression = COMPRESSIONS.get(source.path.suffix.lower())
    if compression == "xz":
        return lzma.open(source.path)
    if compression == "zip":
        archive = zipfile.ZipFile(source.path)
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX/" in n)]
        if len(names) != 1:
            raise EvalsheetError(f"{source.name}: holds several files. Unpack it, and name one.")
        return archive.open(names[0])
    return pa.input_stream(source.path, compression)


def open_text(source: Source, options: ReadOptions, errors: str = "strict") -> IO[str]:
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    return io.TextIOWrapper(open_bytes(source), encoding, errors, newline="")


def known_names(row: Sequence[Any], options: ReadOptions) -> int:
    texts = set(map(str, row))
    if not any(name[:1].isdigit() for name in options.names):  # spares a wide file's numbers
        texts = {text for text in texts if not text[:1].isdigit()}
    return len(set(map(folded, texts)) & options.names)


def filled(row: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def find_header(rows: Sequence[Sequence[Any]], options: ReadOptions) -> int:
    """The first row with two expected names, or with one, or else the first that is about full."""
    top = rows[:TITLE_ROWS]
    known = [min(known_names(row, options), 2) for row in top]
    if max(known):
        return known.index(max(known))
    widest = max(map(filled, top))
    return next(i for i, row in enumerate(top) if filled(row) >= max(widest - 1, min(widest, 2)))


def no_rows(source: Source) -> EvalsheetError:
    return EvalsheetError(f"{source.name}: holds no rows. Check that the export finished.")
