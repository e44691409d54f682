"""Where charts get drawn: here, or in a second process that starts while the rows are read."""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

Pictures = dict[str, tuple[str, str]]
"""By chart name: the SVG, and the characters in it that no font has."""
Studio = Callable[[dict[str, Any]], Callable[[], Pictures]]
"""Takes charts, and returns what to call once the pictures are needed."""


def _draw_all(charts: dict[str, Any]) -> Pictures:
    if not charts:
        return {}
    from evalsheet.render.charts.drawing import to_svg

    return {name: to_svg(chart) for name, chart in charts.items()}


def draw_here(charts: dict[str, Any]) -> Callable[[], Pictures]:
    return lambda: _draw_all(charts)


@contextmanager
def second_process() -> Iterator[Studio]:
    """For one batch of charts. Enter it before any thread starts, since it forks."""
    if sys.platform != "linux":  # elsewhere, forking is unsafe or absent
        yield draw_here
        return
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(ours, theirs))
    process.start()
    theirs.close()

    def order(charts: dict[str, Any]) -> Callable[[], Pictures]:
        if not charts:
            return dict
        ours.send(charts)
        return ours.recv

    try:
        yield order
    finally:
        process.kill()
        process.join()


def _serve(parents: Connection, pipe: Connection) -> None:
    parents.close()  # so that the pipe ends if the parent dies
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    import evalsheet.render.charts.drawing  # noqa: F401

    pipe.send(_draw_all(pipe.recv()))
