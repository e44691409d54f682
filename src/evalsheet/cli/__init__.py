"""The command line. Each command imports what it needs when it runs, so that all start fast."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from evalsheet.about import VERSION
from evalsheet.cli.terminal import complain, say
from evalsheet.errors import EvalsheetError

DONE, FAILED, COULD_NOT = 0, 1, 2

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done; 1 a gate or a finding failed the run; 2 could not do the job.",
)

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder to write to.")]
Formats = Annotated[
    str | None,
    typer.Option(
        "--format",
        "-f",
        metavar="A,B",
        help="Any of html, json, pdf, csv, markdown, junit, card and audit. "
        "[default: the config's, else html,json]",
    ),
]


def _show_version(asked: bool) -> None:
    if asked:
        say(f"evalsheet {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Evaluation reports from prediction files, with intervals and checks for the usual pitfalls.

    To see one, run `evalsheet demo`. For your own, run `evalsheet report predictions.csv`.
    """


@app.command()
def report(
    source: Annotated[
        str, typer.Argument(metavar="CONFIG", help="A YAML config, or a prediction file.")
    ],
    out: Out = Path("report"),
    formats: Formats = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="Picks beta. See `evalsheet explain`.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The positive class.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to tally shards on.")
    ] = None,
) -> None:
    """Evaluate predictions, and write the report."""
    from evalsheet.cli.reporting import run_report

    passed = run_report(source, out, formats, scheduler, domain=domain, positive=positive)
    raise typer.Exit(DONE if passed else FAILED)


@app.command()
def demo(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="An example.")] = "breast-cancer",
    out: Out = Path("report"),
    formats: Formats = None,
    show_list: Annotated[bool, typer.Option("--list", help="List the examples.")] = False,
) -> None:
    """Run a bundled example."""
    from evalsheet.cli.examples import example_config, list_examples
    from evalsheet.cli.reporting import run_report

    if show_list:
        say(list_examples())
    elif not run_report(str(example_config(name)), out, formats):
        raise typer.Exit(FAILED)


@app.command()
def init(file: Annotated[Path, typer.Argument(help="A prediction file.")]) -> None:
    """Write a commented config beside a prediction file."""
    from evalsheet.config.load import file_stem
    from evalsheet.inputs.starter import starter_config

    text = starter_config(file)
    target = file.with_name(f"{file_stem(str(file)) or 'predictions'}.yaml")
    try:
        with target.open("x", encoding="utf-8") as config:
            config.write(text)
    except FileExistsError:
        raise EvalsheetError(f"{target} exists already. Move it, or edit it.") from None
    say(f"Wrote {target}. Check it, then run: evalsheet report {target}")


@app.command()
def render(
    results: Annotated[Path, typer.Argument(help="A results.json, or its folder.")],
    out: Out = Path("report"),
    formats: Formats = None,
) -> None:
    """Write documents from saved results, without the data."""
    from evalsheet.cli.reporting import run_render

    raise typer.Exit(DONE if run_render(results, out, formats) else FAILED)


@app.command()
def explain(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Omit it to list all.")
    ] = None,
) -> None:
    """Explain a check, a metric or a domain."""
    from evalsheet.cli.explaining import explanation, overview

    say(overview() if name is None else explanation(name))


@app.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="From `--format audit`.")],
    inputs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The config's folder, if it has moved apart from DIR."),
    ] = None,
) -> None:
    """Check an audit folder's hashes, and recompute its figures."""
    from evalsheet.cli.terminal import show_verification
    from evalsheet.verify import verify

    found = verify(folder, inputs)
    show_verification(found.confirmed, found.not_checked, found.mismatches)
    raise typer.Exit(FAILED if found.mismatches else DONE)


@app.command()
def comment(
    summary: Annotated[Path, typer.Argument(help="A summary.md, from `--format markdown`.")],
    key: Annotated[
        str | None, typer.Option(help="Tells apart reports with the same title.")
    ] = None,
    pull_request: Annotated[
        int | None, typer.Option(metavar="N", help="[default: the workflow event's]")
    ] = None,
) -> None:
    """Create or update the comment on a GitHub pull request.

    It reads GITHUB_TOKEN and GITHUB_REPOSITORY, as GitHub Actions sets them.
    """
    from evalsheet.github import post_comment

    say(post_comment(summary, key=key, pull_request=pull_request))


def _tune_process() -> None:
    """Each of these saves about a tenth of a small run."""
    # Imports make many objects and little garbage, and none needs collecting at the exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies large matrices, but BLAS's idle threads spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has every label's letters
    # Python ends with status 1 on any other exception, which a CI job would take for a failed gate.
    try:
        app(prog_name="evalsheet")
    except (EvalsheetError, OSError, MemoryError) as error:
        complain("error", str(error) or "Out of memory.")
        sys.exit(COULD_NOT)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        complain("error", "This is a fault in evalsheet. Please report it with the lines above.")
        sys.exit(COULD_NOT)
