"""HTML to PDF with WeasyPrint, which may load nothing but embedded data."""

import contextlib
import io
import logging
import re
import sys
from collections.abc import Iterator
from datetime import datetime
from logging.handlers import BufferingHandler
from typing import Any

from evalsheet.errors import EvalsheetError

_INSTALL = {
    "darwin": "Run `brew install pango`. If it is installed, set "
    "DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib.",
    "win32": "Install MSYS2, run `pacman -S mingw-w64-ucrt-x86_64-pango` in it, and set "
    r"WEASYPRINT_DLL_DIRECTORIES=C:\msys64\ucrt64\bin.",
}
_INSTALL_ON_LINUX = (
    "On Debian or Ubuntu, run `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 "
    "libharfbuzz-subset0`. On Fedora, run `sudo dnf install pango`."
)


class PdfError(EvalsheetError):
    """No PDF could be made. The other formats can still be written."""


def to_pdf(html: str, **options: Any) -> tuple[bytes, str]:
    """The document, and the characters in it that no font has."""
    weasyprint = _weasyprint()
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        with _logged() as records:
            pdf = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(**options)
    except weasyprint.urls.FatalURLFetchingError as error:
        raise PdfError(f"A PDF can hold only embedded `data:` files. {error}") from None
    # WeasyPrint leaves out what it cannot draw, and only logs it.
    if errors := [record.getMessage() for record in records if record.levelno >= logging.ERROR]:
        raise PdfError(f"The PDF would be incomplete: {errors[0][:200]}")
    boxes = [record.getMessage() for record in records if ".notdef" in record.msg]
    codes = re.findall(r"U\+([0-9A-F]{4,6})", " ".join(boxes))
    return pdf, "".join(chr(int(code, 16)) for code in codes)


def to_archival_pdf(html: str, files: dict[str, bytes], created: str) -> tuple[bytes, str]:
    """Tagged PDF/A-3, with some files attached."""
    date = datetime.fromisoformat(created)
    attachments = [
        _weasyprint().Attachment(
            string=content,
            name=name,
            description=name,
            relationship="Data",
            created=date,
            modified=date,
        )
        for name, content in files.items()
    ]
    return to_pdf(html, pdf_variant="pdf/a-3a", attachments=attachments)


def _weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it prints its own advice
            import weasyprint
    except OSError as error:
        advice = _INSTALL.get(sys.platform, _INSTALL_ON_LINUX)
        raise PdfError(f"A PDF needs the Pango library, which is missing. {advice}") from error
    return weasyprint


@contextlib.contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("weasyprint"), BufferingHandler(sys.maxsize)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)
