"""Refresh what is derived from the code: the JSON Schemas, and the docs' reference tables.

Run it with `make docs`. A test fails while any of them is stale.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evalsheet.checks import CHECKS
from evalsheet.config import Config
from evalsheet.config.domains import built_in_domains
from evalsheet.metrics.catalogue import METRICS
from evalsheet.storage import results_schema

DOCS = Path(__file__).parent
CONFIGS = DOCS.parent / "configs"
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end generated -->)", re.DOTALL)


def table(columns: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |\n" for line in lines)


def leaves(annotation: object) -> Iterator[object]:
    """The types and literal values that an annotation is built from."""
    if not get_args(annotation):
        yield annotation
    for part in get_args(annotation):
        yield from leaves(part)


def key_row(name: str, field: FieldInfo) -> list[str]:
    choices = [f"`{leaf}`" for leaf in leaves(field.annotation) if isinstance(leaf, str)]
    values = f" Values: {', '.join(choices)}." if len(choices) > 1 else ""
    is_plain = isinstance(field.default, str | float | int | list) and field.default not in ("", [])
    default = f"`{json.dumps(field.default).replace(chr(34), '')}`" if is_plain else ""
    return [
        f"`{name}`",
        "required" if field.is_required() else default,
        f"{field.description}{values}",
    ]


def keys(model: type[BaseModel]) -> str:
    rows = (key_row(name, field) for name, field in model.model_fields.items())
    return table(["Key", "Default", "Meaning"], rows)


def config() -> str:
    return keys(Config) + "".join(
        f"\n### Under `{name}`\n\n{keys(section)}"
        for name, field in Config.model_fields.items()
        for section in leaves(field.annotation)
        if isinstance(section, type) and issubclass(section, BaseModel)
    )


def domains() -> str:
    rows = (
        [f"`{k}`", f"{d.beta:g}" if d.beta else "none", d.why]
        for k, d in built_in_domains().items()
    )
    return table(["Domain", "Beta", "Why"], rows)


def metrics() -> str:
    better = {True: "higher", False: "lower", None: "neither"}
    rows = ([f"`{k}`", m.title, better[m.higher_is_better], m.meaning] for k, m in METRICS.items())
    return table(["Name", "Title", "Better", "Meaning"], rows)


def checks() -> str:
    parts = []
    for name, check in CHECKS.items():
        note = check.note
        settings = ", ".join(f"`{key}: {value:g}`" for key, value in check.settings.items())
        parts.append(
            f"### `{name}`\n\n**{note.title}** ({check.severity}). {note.detects}\n\n"
            f"{note.why} {note.remedy}\n" + (f"\nSettings: {settings}.\n" if settings else "")
        )
    return "\n".join(parts)


def generated() -> dict[Path, str]:
    """What each derived file should hold."""
    blocks = {build.__name__: build() for build in (config, domains, metrics, checks)}
    schemas = {"config": Config.model_json_schema(), "results": results_schema()}
    return {
        page: BLOCK.sub(lambda m: m[1] + blocks[m[2]] + m[3], page.read_text("utf-8"))
        for page in DOCS.glob("*.md")
    } | {
        CONFIGS / f"{name}.schema.json": json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
        for name, schema in schemas.items()
    }


if __name__ == "__main__":
    for path, text in generated().items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
