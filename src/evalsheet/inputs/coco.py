"""COCO's annotations and results as arrays. Annotation ids are never read, so cannot mislead."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from evalsheet.arrays import Array
from evalsheet.errors import EvalsheetError
from evalsheet.inputs.formats import FEATHER, JSON_LINES, PARQUET, format_suffix, open_table
from evalsheet.inputs.formats.records import load_json
from evalsheet.inputs.formats.table import ReadOptions, reading
from evalsheet.inputs.names import tidy
from evalsheet.inputs.sources import Source
from evalsheet.inputs.values.cells import Column
from evalsheet.wording import counted, quoted

Codes = dict[Any, int]
"""The position of each id."""

_TABLES = (*JSON_LINES, *PARQUET, *FEATHER)


@dataclass(frozen=True)
class Boxes:
    image: Array
    label: Array
    box: Array
    """A row of x, y, width and height for each."""
    area: Array

    def could_be_corners(self) -> Array:
        """Which boxes would also make sense as left, top, right and bottom."""
        x, y, width, height = self.box.T
        return (width > x) & (height > y)


@dataclass(frozen=True)
class Annotations(Boxes):
    is_crowd: Array
    name: str
    images: Codes
    categories: Codes
    classes: list[str]


@dataclass(frozen=True)
class Detections(Boxes):
    score: Array
    name: str


@dataclass(frozen=True)
class Records:
    """A list of JSON objects, read one key at a time."""

    file: str
    noun: str
    items: list[Any]

    def refusal(self, is_bad: Any, key: str, complaint: str) -> EvalsheetError:
        bad = np.flatnonzero(is_bad)
        item = self.items[bad[0]]
        value = quoted(json.dumps(item[key], default=str)) if key in item else "nothing"
        more = f" There are {len(bad):,} like it." if len(bad) > 1 else ""
        return EvalsheetError(
            f"{self.file}, {self.noun} {bad[0] + 1}: `{key}` holds {value}, {complaint}.{more}"
        )

    def values(self, key: str, default: Any = None) -> list[Any]:
        return [item.get(key, default) for item in self.items]

    def ids(self, key: str) -> list[Any]:
        ids = self.values(key)
        if not set(map(type, ids)) <= {int, float, str}:
            is_bad = [type(value) not in (int, float, str) for value in ids]
            raise self.refusal(is_bad, key, "but needs a number or a string")
        return ids

    def declared(self) -> Codes:
        """In order of id, which is how the COCO API breaks ties between scores."""
        ids = self.ids("id")
        if len(times := Counter(ids)) < len(ids):
            complaint = f"which is not unique. Give each {self.noun} its own"
            raise self.refusal([times[own] > 1 for own in ids], "id", complaint)
        ids.sort(key=lambda own: (isinstance(own, str), own))
        return {own: code for code, own in enumerate(ids)}

    def codes(self, key: str, declared: Codes, complaint: str) -> Array:
        by_text, ids = {str(own): code for own, code in declared.items()}, self.ids(key)
        found = {own: declared.get(own, by_text.get(str(own), -1)) for own in set(ids)}
        codes = np.fromiter(map(found.__getitem__, ids), np.intp)
        if (codes < 0).any():
            raise self.refusal(codes < 0, key, complaint)
        return codes

    def numbers(self, key: str, values: list[Any], complaint: str, each: int = 1) -> Array:
        if not set(map(type, values)) <= {int, float, bool}:
            values = [value if isinstance(value, int | float) else np.nan for value in values]
        numbers = np.array(values, float).reshape(-1, each)
        if (is_bad := ~np.isfinite(numbers).all(axis=1)).any():
            raise self.refusal(is_bad, key, complaint)
        return numbers

    def boxes(self, images: Codes, categories: Codes, truth: str) -> tuple[Array, Array, Array]:
        image = self.codes(
            "image_id", images, f"which is no image in {truth}. Use the ids under its `images`"
        )
        label = self.codes(
            "category_id",
            categories,
            f"which is no category in {truth}. Map class indices to the ids under its `categories`",
        )
        lists, shape = self.values("bbox"), "but needs four numbers: x, y, width and height"
        if any(is_bad := [not isinstance(own, list) or len(own) != 4 for own in lists]):
            raise self.refusal(is_bad, "bbox", shape)
        box = self.numbers("bbox", list(chain.from_iterable(lists)), shape, each=4)
        if (is_inverted := (box[:, 2:] < 0).any(axis=1)).any():
            raise self.refusal(is_inverted, "bbox", "but a width or height cannot be negative")
        return image, label, box


def _records(source: Source, noun: str, items: Any, expected: str) -> Records:
    if not isinstance(items, list) or not set(map(type, items)) <= {dict}:
        raise EvalsheetError(f"{source.name}: not in COCO's format. It needs {expected}.")
    return Records(source.name, noun, items)


def _load(source: Source, options: ReadOptions) -> Any:
    with reading(source):
        if source.path and format_suffix(source) not in _TABLES:
            return load_json(source, options)
        table = open_table(source, options)
        batches = table.batches(list(range(len(table.header))))
        return [row for batch in batches for row in _rows(batch.rename_columns(table.header))]


def _rows(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    rows = pa.Table.from_batches([batch])
    if "score" in rows.column_names and (scores := Column(rows["score"]).floats) is not None:
        # As in any other table, a float32 0.7 meets a threshold of 0.7.
        rows = rows.set_column(rows.column_names.index("score"), "score", scores)
    return rows.to_pylist()


def read_annotations(source: Source, options: ReadOptions) -> Annotations:
    content = _load(source, options)
    parts = content if isinstance(content, dict) else {}
    expected = "an object with lists under `images`, `categories` and `annotations`"
    images = _records(source, "image", parts.get("images"), expected).declared()
    categories = _records(source, "category", parts.get("categories"), expected)
    records = _records(source, "annotation", parts.get("annotations"), expected)
    codes = categories.declared()
    image, label, box = records.boxes(images, codes, source.name)
    area = _areas(records, box)
    crowds = records.numbers("iscrowd", records.values("iscrowd", 0), "but needs 0 or 1")
    is_crowd = crowds[:, 0] != 0
    if is_crowd.all():
        raise EvalsheetError(
            f"{source.name}: has {counted(len(images), 'image')} but no object to find. "
            "Name the file that holds the annotations."
        )
    names = _class_names(categories, codes)
    return Annotations(image, label, box, area, is_crowd, source.name, images, codes, names)


def _areas(records: Records, box: Array) -> Array:
    """Each annotation's own area, or else that of its box."""
    sizes = zip(records.values("area"), (box[:, 2] * box[:, 3]).tolist(), strict=True)
    areas = [of_box if given is None else given for given, of_box in sizes]
    area = records.numbers("area", areas, "but needs a number")[:, 0]
    if (area < 0).any():
        raise records.refusal(area < 0, "area", "but an area cannot be negative")
    return area


def _class_names(categories: Records, codes: Codes) -> list[str]:
    names = {item["id"]: tidy(str(item.get("name") or item["id"])) for item in categories.items}
    times = Counter(names.values())
    return [names[own] if times[names[own]] == 1 else f"{names[own]} ({own})" for own in codes]


def read_detections(source: Source, options: ReadOptions, truth: Annotations) -> Detections:
    expected = "a list of objects with `image_id`, `category_id`, `bbox` and `score`"
    records = _records(source, "detection", _load(source, options), expected)
    image, label, box = records.boxes(truth.images, truth.categories, truth.name)
    score = records.numbers("score", records.values("score"), "but needs a number")[:, 0]
    if len(box) and box[:, 2:].max() <= 1 < np.median(truth.box[:, 2:]):
        raise EvalsheetError(
            f"{source.name}: no box is over one pixel wide or high, unlike those of {truth.name}. "
            "If they are fractions of the image, multiply them by its width and height."
        )
    return Detections(image, label, box, box[:, 2] * box[:, 3], score, source.name)
