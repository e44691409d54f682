"""Each output format: a function from a `Renderer` to the content of its files, by name."""

import csv
import io
from collections.abc import Callable
from dataclasses import fields

import yaml

from evalsheet import storage
from evalsheet.render.documents import Renderer
from evalsheet.render.escaping import for_spreadsheet, without_references
from evalsheet.render.pdf import PdfError, to_archival_pdf, to_pdf
from evalsheet.render.view.card import card_sections, hub_metadata
from evalsheet.results import Estimate, Format
from evalsheet.wording import quoted, slice_name

Files = dict[str, bytes]
MOST_COMMENT_CHARACTERS = 60_000
"""Under GitHub's 65,536."""
FONT_ADVICE = "Install a font that has them, such as Noto (on Debian: fonts-noto), and run again."


def _html(renderer: Renderer) -> Files:
    return {"report.html": renderer.page("report.html").encode()}


def _json(renderer: Renderer) -> Files:
    return {"results.json": storage.results_json(renderer.results)}


def _pdf(renderer: Renderer) -> Files:
    pdf, lacking = to_pdf(renderer.page("report.html"))
    renderer.lacking.update(lacking)
    return {"report.pdf": pdf}


def _csv(renderer: Renderer) -> Files:
    text, names = io.StringIO(), [field.name for field in fields(Estimate)]
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    for row in renderer.results.metrics:
        cells = {name: getattr(row, name) for name in names}
        cells["slice"] = row.slice and slice_name(row.slice)
        writer.writerow({name: for_spreadsheet(cell) for name, cell in cells.items()})
    return {"metrics.csv": text.getvalue().encode()}


def _markdown(renderer: Renderer) -> Files:
    def summary(with_tables: bool) -> str:
        marker, _, body = renderer.text("summary.md", folded=with_tables).partition("\n")
        return f"{marker}\n{without_references(body)}"

    if len(text := summary(with_tables=True)) > MOST_COMMENT_CHARACTERS:
        text = summary(with_tables=False)[:MOST_COMMENT_CHARACTERS]
    return {"summary.md": text.encode()}


def _junit(renderer: Renderer) -> Files:
    return {"junit.xml": renderer.text("junit.xml").encode()}


def _card(renderer: Renderer) -> Files:
    wanted = [
        name for part in card_sections(renderer.run, renderer.summary) for name in part.charts
    ]
    text = f"---\n{hub_metadata(renderer.run)}---\n\n{renderer.text('model-card.md')}"
    return {
        "model-card.md": text.encode(),
        "model-card.html": renderer.page("model-card.html").encode(),
        **{f"model-card-{n}.svg": renderer.picture(n) for n in wanted if n in renderer.charts},
    }


def _audit(renderer: Renderer) -> Files:
    provenance, files = renderer.results.provenance, _json(renderer)
    config = yaml.safe_dump(provenance.config, sort_keys=False, allow_unicode=True)
    attached = files | {"config.yaml": config.encode()}
    pdf, lacking = to_archival_pdf(renderer.page("audit.html"), attached, provenance.created)
    if lacking:
        raise PdfError(
            f"No font has the characters {quoted(lacking)}, so audit.pdf would not be valid PDF/A. "
            + FONT_ADVICE
        )
    return files | {"audit.pdf": pdf}


FORMATS: dict[Format, Callable[[Renderer], Files]] = {
    "html": _html,
    "pdf": _pdf,
    "markdown": _markdown,
    "card": _card,
    "audit": _audit,
    "junit": _junit,
    "csv": _csv,
    "json": _json,
}
