"""The bundled examples, for `demo`."""

from pathlib import Path

from evalsheet.about import EXAMPLES
from evalsheet.cli.terminal import two_columns
from evalsheet.errors import EvalsheetError
from evalsheet.wording import quoted, suggestion


def _configs() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(EXAMPLES.glob("*/config.yaml"))}


def example_config(name: str) -> Path:
    if name not in (configs := _configs()):
        raise EvalsheetError(f"No example {quoted(name)}. {suggestion(name, configs)}")
    return configs[name]


def list_examples() -> str:
    """A config's first line is a comment that describes it."""
    first_lines = {
        name: path.read_text("utf-8").splitlines()[0] for name, path in _configs().items()
    }
    return two_columns({name: line.removeprefix("# ") for name, line in first_lines.items()})
