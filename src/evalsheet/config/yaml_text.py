"""YAML as text with line numbers. The schema types the scalars, so `no` stays "no"."""

import math
import re
from collections import ChainMap
from pathlib import Path
from typing import Any

import yaml

from evalsheet.errors import EvalsheetError
from evalsheet.wording import quoted

MOST_BYTES = 4_000_000
MOST_VALUES = 200_000
MOST_DEPTH = 20

YAML_SUFFIXES = (".yaml", ".yml")
KeyPath = tuple[str | int, ...]
_NULLS = ("", "~", "null", "Null", "NULL")


def as_yaml(value: Any) -> str:
    """A value as it is typed in a config, on one line.

    >>> print(as_yaml({"truth": "y true", "score": "p_{class}", "id": "null"}))
    {truth: y true, score: "p_{class}", id: "null"}
    """
    if value is None:
        return "null"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_yaml(k)}: {as_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    if value not in _NULLS and re.fullmatch(r"-?[\w.]+([ /-][\w.]+)*", value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()


def read_yaml(path: Path) -> tuple[Any, dict[KeyPath, int]]:
    """The file's content, and the line of each key and list item."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise EvalsheetError(f"{path}: a config may hold at most {MOST_BYTES:,} bytes.")
        data = path.read_bytes()
        _refuse_sprawl(data, path)
        root = yaml.compose(data, yaml.CBaseLoader)
    except OSError as error:
        raise EvalsheetError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        advice = "Indent with spaces, and put single quotes around a value with any of : # { } * \\"
        if pasted := re.search(rb"(?m)(^ *|:|-)\xc2\xa0", data):
            at = data.count(b"\n", 0, pasted.end()) + 1
            advice = f"Line {at} has a no-break space, as pasted text can. Type a plain one."
        message = f"{path}, line {line}: not valid YAML: {error.problem}. {advice}"
        raise EvalsheetError(message) from error
    except yaml.YAMLError as error:
        raise EvalsheetError(f"{path}: not UTF-8 text. Save the config as UTF-8.") from error
    builder = _Builder(path)
    return builder.build(root, ()) if root else None, builder.lines


def _refuse_sprawl(data: bytes, path: Path) -> None:
    # The composer keeps every node, and recurses in C, where running out of stack cannot be caught.
    depth = values = 0
    for event in yaml.parse(data, yaml.CBaseLoader):
        if (values := values + isinstance(event, yaml.NodeEvent)) > MOST_VALUES:
            raise EvalsheetError(f"{path}: a config may hold at most {MOST_VALUES:,} values.")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MOST_DEPTH:
            raise EvalsheetError(f"{path}: nested more than {MOST_DEPTH} levels deep.")


class _Builder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[KeyPath, int] = {}
        self.values = self.characters = 0

    def build(self, node: yaml.Node, keys: KeyPath) -> Any:
        self.values += 1
        self.characters += len(node.value)
        if self.values > MOST_VALUES or self.characters > MOST_BYTES or len(keys) > MOST_DEPTH:
            limits = f"{MOST_VALUES:,} values, {MOST_BYTES:,} bytes or {MOST_DEPTH} levels"
            raise self.error(node, f"aliases expand past {limits}")
        self.lines.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            is_null = not node.style and node.value in _NULLS
            return None if is_null else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*keys, index)) for index, item in enumerate(node.value)]
        return self.mapping(node, keys)

    def mapping(self, node: yaml.Node, keys: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(key, "a key must be plain text")
            if key.value in own:
                raise self.error(key, f"the key {quoted(key.value)} is repeated. Keep one")
            self.characters += len(key.value)
            self.lines[(*keys, key.value)] = key.start_mark.line + 1
            own[key.value] = self.build(value, (*keys, key.value))
        merged = own.get("<<")
        parents: list[Any] = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(parent, dict) for parent in parents):
            return own
        del own["<<"]
        return dict(ChainMap(own, *parents))

    def error(self, node: yaml.Node, message: str) -> EvalsheetError:
        return EvalsheetError(f"{self.path}, line {node.start_mark.line + 1}: {message}.")
