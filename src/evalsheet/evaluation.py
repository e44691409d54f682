"""`Evaluation`: the results, and what a user does with them."""

import html
import os
import warnings
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic_core import from_json

from evalsheet import storage
from evalsheet.errors import EvalsheetError
from evalsheet.render import chosen_formats
from evalsheet.render.lookup import Lookup
from evalsheet.render.view.verdict import verdict_of
from evalsheet.results import Average, Estimate, Results, Slice
from evalsheet.wording import figure, quoted, suggestion

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Evaluation(Results):
    """Everything that one run found. Its fields are those of results.json."""

    folder: Path | None
    """What the inputs' paths start from, if that is known. It is not stored."""

    @classmethod
    def of(cls, results: Results, folder: Path | None) -> Self:
        evaluation = cls(**{field.name: getattr(results, field.name) for field in fields(Results)})
        evaluation.folder = folder
        return evaluation

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a results.json, or the folder that holds one."""
        file = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
        return cls.of(storage.read_results(file), storage.inputs_folder(file.parent))

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return from_json(storage.results_json(self))

    def to_frame(self) -> "pandas.DataFrame":
        """The metrics, with a row for each estimate."""
        import pandas

        names = [field.name for field in fields(Estimate)]
        return pandas.DataFrame(
            [[getattr(e, n) for n in names] for e in self.metrics], columns=names
        )

    def metric(
        self,
        name: str | None = None,
        *,
        average: Average | None = None,
        label: object = None,
        model: str | None = None,
        slice: Slice | None = None,
    ) -> Estimate:
        """One estimate. By default: the headline metric, its averaging and the first model.

        A slice is given by its values, as in `slice={"site": "north"}`.
        """
        text = None if label is None else str(label)
        if not isinstance(slice, dict | None):
            raise EvalsheetError('Give a slice by its values, as in `slice={"site": "north"}`.')
        if name and name not in self.metric_notes:
            raise EvalsheetError(f"No metric {quoted(name)}. {suggestion(name, self.metric_notes)}")
        found = Lookup(self).metric(name or self.headline, model, average, text, slice)
        if found is None:
            raise EvalsheetError("No such estimate. `to_frame()` lists those that there are.")
        return found

    def figures(self) -> dict[str, "Figure"]:
        """The report's charts, by name."""
        from evalsheet.render.charts.drawing import draw
        from evalsheet.render.charts.specs import chart_specs

        return {name: draw(chart) for name, chart in chart_specs(Lookup(self)).items()}

    def save(
        self, directory: str | os.PathLike[str] = "report", formats: Sequence[str] | None = None
    ) -> list[Path]:
        """Write the documents, by default in the config's formats, and return their paths."""
        from evalsheet.render.folder import write_documents

        wanted = chosen_formats(formats or self.provenance.config.get("formats"))
        written = write_documents(self, Path(directory), wanted, self.folder)
        for message in written.warnings:
            warnings.warn(message, stacklevel=2)
        if written.error:
            raise written.error
        return written.paths

    def __repr__(self) -> str:
        headline = self.metric()
        return (
            f"<Evaluation of {headline.model}: {self.metric_notes[self.headline].title} "
            f"{figure(headline.value)} ({figure(headline.low)} to {figure(headline.high)}). "
            f"{verdict_of(self).title}>"
        )

    def _repr_html_(self) -> str:
        from evalsheet.render.documents import Renderer

        # In a frame, so that the report's styles and the notebook's leave each other alone.
        page = html.escape(Renderer(self).page("report.html"))
        style = "width:100%;height:46rem;border:1px solid #ccc"
        return f'<iframe title="Evaluation report" style="{style}" srcdoc="{page}"></iframe>'
