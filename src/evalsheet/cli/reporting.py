"""`report`, `demo` and `render`: run, write the documents, and print a summary."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from evalsheet.cli.terminal import complain, progress, say, two_columns, wrapped
from evalsheet.render import chosen_formats
from evalsheet.render.charts.studio import draw_here, second_process
from evalsheet.results import Results

if TYPE_CHECKING:
    from evalsheet.render.folder import Written

_COLOURS = {"passed": "green", "warning": "yellow", "failed": "red", "error": "red"}


def run_report(
    source: str, out: Path, formats: str | None, scheduler: str | None = None, **keys: str | None
) -> bool:
    """Whether the run passed. `keys` override the config's."""
    with ExitStack() as stack:
        wanted = chosen_formats(formats)
        has_charts = not {"html", "pdf", "card", "audit"}.isdisjoint(wanted)
        # First, so that matplotlib loads on another core while the rest is imported and run.
        studio = stack.enter_context(second_process()) if has_charts else draw_here
        note = stack.enter_context(progress())
        from evalsheet.config import load_config
        from evalsheet.pipeline import run_pipeline
        from evalsheet.render.folder import write_documents

        given = keys | {"formats": wanted if formats else None}
        config = load_config(source, None, **{k: v for k, v in given.items() if v is not None})
        client = None
        if scheduler is not None:
            from evalsheet.pipeline.cluster import connect

            client = stack.enter_context(connect(scheduler))
        results = run_pipeline(config, client, note)
        note("Writing the documents")
        written = write_documents(results, out, config.formats, config.folder, studio)
    return _conclude(results, written)


def run_render(path: Path, out: Path, formats: str | None) -> bool:
    with second_process() as studio, progress() as note:
        from evalsheet.evaluation import Evaluation
        from evalsheet.render.folder import write_documents

        note("Writing the documents")
        results = Evaluation.load(path)
        wanted = chosen_formats(formats or results.provenance.config.get("formats"))
        written = write_documents(results, out, wanted, results.folder, studio)
    return _conclude(results, written)


def _conclude(results: Results, written: "Written") -> bool:
    _show_summary(results)
    if written.paths:
        say("\nWrote " + "\n      ".join(map(str, written.paths)))
    for warning in written.warnings:
        complain("warning", warning)
    if written.error:
        raise written.error
    return results.passed


def _show_summary(results: Results) -> None:
    from evalsheet.render.lookup import Lookup
    from evalsheet.render.view.summary import summarise

    summary = summarise(Lookup(results))
    say(results.title, bold=True)
    say(wrapped(" ".join([f"{summary.size}.", *results.notes])))
    figures = {summary.headline_title: summary.headline} | summary.figures
    lines = {name: f"{cell.text}  {cell.detail or cell.reason}" for name, cell in figures.items()}
    say(f"\n{two_columns(lines | summary.settings)}\n")
    say(wrapped(" ".join(filter(None, [summary.plain, summary.trivial, summary.change]))))
    verdict = summary.verdict
    say(f"\n{verdict.title}", fg=_COLOURS.get(verdict.tone), bold=True)
    say(wrapped(verdict.detail))
    for gate in results.gates:
        if not gate.passed:
            say(wrapped(f"{gate.criterion}. {gate.message}", "  failed   "), fg="red")
    for finding in summary.flagged:
        text = wrapped(f"{finding.message} [{finding.check}]", f"  {finding.severity:9}")
        say(text, fg=_COLOURS.get(finding.severity))
