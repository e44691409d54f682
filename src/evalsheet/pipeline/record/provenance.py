"""What a run rested on: its inputs' hashes, the config, library versions and the git commit."""

import functools
import os
import platform
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from evalsheet.about import VERSION
from evalsheet.config import Config, Model
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.sources import Source, find_sources, fingerprint, named_data, relative_name
from evalsheet.pipeline.record.frameworks import is_framework_file
from evalsheet.results import Provenance

LIBRARIES = ("numpy", "pyarrow", "matplotlib", "jinja2", "weasyprint")


class Recorder:
    """Hashes the inputs on another core while they are evaluated."""

    def __init__(self, config: Config) -> None:
        self.config, self.created = config, _now()
        self.sources = _sources(config)
        self.states = self._states()
        self.pool = ThreadPoolExecutor(1)
        self.files = [self.pool.submit(fingerprint, source) for source in self.sources]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.shutdown(cancel_futures=True)

    def _states(self) -> list[tuple[int, int]]:
        stats = (
            source.path.stat() for source in self.sources if source.path and source.path.exists()
        )
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats]

    def provenance(self) -> Provenance:
        config = self.config
        extras = ("hotcoco",) if config.task == "detection" else ()
        versions = {"evalsheet": VERSION, "python": platform.python_version()}
        versions |= {name: _version(name) for name in LIBRARIES + extras}
        commit = _git_commit(config.folder if config.file else Path())
        wait(self.files)
        if self._states() != self.states:
            raise EvalsheetError("An input changed while it was read. Run again once it is whole.")
        inputs = [file.result() for file in self.files]
        return Provenance(self.created, inputs, versions, commit, portable_config(config))


@functools.cache
def _version(library: str) -> str:
    # Not `metadata.version`, which parses each library's whole licence text on the way.
    text = metadata.distribution(library).read_text("METADATA") or ""
    return text.partition("\nVersion: ")[2].partition("\n")[0]


def _sources(config: Config) -> list[Source]:
    frameworks = filter(is_framework_file, config.audit.frameworks)
    entries = [*named_data(config), *frameworks]
    found = [source for data in entries for source in find_sources(data, config.folder)]
    own = [Source(config.file.name, config.file.absolute())] if config.file else []
    return list({source.name: source for source in own + found}.values())


def _now() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise EvalsheetError("SOURCE_DATE_EPOCH must be a whole number of seconds.") from error
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _git_commit(folder: Path) -> str | None:
    command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError:
        return None
    return done.stdout.strip() or None


def portable_config(config: Config) -> dict[str, Any]:
    """The config as it was applied, as plain data without absolute paths. It loads again."""
    paths = {"truth", "templates", "logo"}
    keys = config.model_dump(exclude_defaults=True, exclude={"predictions", *paths})
    keys["domain"] = config.policy.model_dump()
    keys["predictions"] = [_portable_model(config, model) for model in config.predictions]
    if config.audit.frameworks:
        keys["audit"]["frameworks"] = [
            _relative(config, entry) if is_framework_file(entry) else entry
            for entry in config.audit.frameworks
        ]
    return keys | _paths(config, **{key: getattr(config, key) for key in sorted(paths)})


def _portable_model(config: Config, model: Model) -> dict[str, Any]:
    # A model that switches a shared setting off must say so, or it would inherit it on loading.
    shared = config.model_dump(include={"threshold", "score_type"}, exclude_none=True)
    return (
        {"name": model.name}
        | _paths(config, test=model.test, validation=model.validation)
        | dict.fromkeys(shared)
        | model.model_dump(exclude_none=True, exclude={"test", "validation", "columns"})
        | {"columns": model.columns.model_dump(exclude_unset=True)}
    )


def _paths(config: Config, **entries: Any) -> dict[str, str]:
    return {key: _relative(config, data) for key, data in entries.items() if data is not None}


def _relative(config: Config, data: Any) -> str:
    if not isinstance(data, str):
        return "DataFrame"
    return relative_name(config.folder / Path(data).expanduser(), config.folder)
