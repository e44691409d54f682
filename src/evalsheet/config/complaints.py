"""Pydantic's validation errors, in the words of someone who wrote a config."""

import re
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from evalsheet.config.schema import Config, Gate
from evalsheet.config.yaml_text import KeyPath
from evalsheet.wording import quoted, suggestion

# A union fails once for each of its forms, and no one of those messages is the whole truth.
_FORMS = {
    "threshold": "a number, a mapping from label to number, or `tune`",
    "gates": "a list, such as `[{metric: recall, min: 0.8}]`",
    "score": 'a column, a quoted pattern such as "p_{class}", or a mapping from class to column',
}


def complaint(error: ValidationError) -> tuple[KeyPath, str]:
    """The key at fault, and what is wrong with it."""
    # An unknown key comes first: a misspelt key also makes the right one look missing.
    fault = max(error.errors(), key=lambda e: (e["type"] == "extra_forbidden", len(e["loc"])))
    keys, section = _locate(fault["loc"])
    name = "`" + ".".join(key for key in keys if isinstance(key, str)) + "`"
    given = fault["input"]
    if fault["type"] == "extra_forbidden":
        key = str(fault["loc"][-1])
        return (*keys, key), f"unknown key {quoted(key)}. {_way_on(key, section)}"
    if fault["type"] == "missing":
        return keys, f"{name} is missing."
    if fault["type"] == "value_error":
        return keys, f"{name} {fault['ctx']['error']}."
    shown = "empty" if given is None else quoted(str(given))
    if fault["type"] == "literal_error":
        options = re.findall(r"'(.*?)'", fault["ctx"]["expected"])
        return keys, f"{name} cannot be {shown}. {suggestion(str(given), options)}"
    expected = _FORMS.get(str(keys[-1])) if keys else None
    rule = f"It must be {expected}" if expected else fault["msg"].replace("Input", "It")
    return keys, f"{name} cannot be {shown}. {rule.split(' or instance of')[0]}."


def _way_on(key: str, section: type[BaseModel]) -> str:
    """Where a key belongs if it is only misplaced, or else the nearest valid one."""
    if section is Gate and key in ("threshold", "value", "limit"):
        return "A gate's limit is its `min`, `max` or `max_drop`."
    if key in Config.model_fields:
        return "It belongs at the top level."
    for name, field in section.model_fields.items():
        if (inner := section_in(field.annotation)) and key in inner.model_fields:
            return f"It belongs under `{name}`."
    return suggestion(key, section.model_fields)


def _locate(location: KeyPath) -> tuple[KeyPath, type[BaseModel]]:
    """The config keys within an error's location, and the section that they lead to."""
    keys: list[str | int] = []
    section: type[BaseModel] = Config
    for part in location:
        if isinstance(part, int):
            keys.append(part)
        elif part in section.model_fields:
            keys.append(part)
            inner = section_in(section.model_fields[part].annotation)
            if inner is None:
                break
            section = inner
    return tuple(keys), section


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The section that a key holds, if it holds one or a list of them."""
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if hasattr(kind, "model_fields")), None)
