"""All that the command prints. Users' text passes through here, and is made safe for CI logs."""

import os
import shutil
import sys
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import typer

from evalsheet.wording import log_safe

PATIENCE_SECONDS = 1.5
MOST_COLUMNS = 100


def say(text: str = "", **style: Any) -> None:
    try:
        typer.secho(log_safe(text), **style)
    except BrokenPipeError:  # as under `| head`, which must not change the exit status
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(kind: str, message: str) -> None:
    label = typer.style(f"{kind}:", fg="red" if kind == "error" else "yellow", bold=True)
    typer.echo(f"{label} {log_safe(message)}", err=True)


def wrapped(text: str, first: str = "") -> str:
    """Text that follows `first`, and stays clear of it on later lines."""
    width = min(shutil.get_terminal_size((MOST_COLUMNS, 0)).columns, MOST_COLUMNS)
    rest = " " * len(first)
    return textwrap.fill(
        text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def two_columns(lines: dict[str, str]) -> str:
    width = max(map(len, lines))
    return "\n".join(wrapped(text, f"  {name:{width}}  ") for name, text in lines.items())


def show_verification(confirmed: list[str], not_checked: list[str], mismatches: list[str]) -> None:
    for label, lines in {"ok": confirmed, "skipped": not_checked, "MISMATCH": mismatches}.items():
        for line in lines:
            say(wrapped(line, f"{label:9}"))
    if mismatches:
        say("The folder does not verify.", fg="red", bold=True)
    else:
        outcome = (
            "What could be checked is as recorded. See above for what was skipped."
            if not_checked
            else "Verified."
        )
        say(outcome, fg="green", bold=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the current step, once a run has taken a while, and only on a terminal."""
    step = "Starting"

    def note(text: str) -> None:
        nonlocal step
        step = text

    def show() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(log_safe(step)))
            return spinner

        shown.enter_context(
            Live(console=Console(stderr=True), get_renderable=current, transient=True)
        )

    with ExitStack() as shown:
        timer = threading.Timer(PATIENCE_SECONDS, show)
        if sys.stderr.isatty():
            timer.start()
        try:
            yield note
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
