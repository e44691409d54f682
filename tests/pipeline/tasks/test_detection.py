import copy
import gzip
import json
import sys

import numpy as np
import pandas as pd
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import evalsheet
from benchmarks.map_coverage import coverage
from benchmarks.support.task_data import scenes
from evalsheet import EvalsheetError
from evalsheet.metrics.from_boxes import ClassBoxes
from evalsheet.tally.boxes import match_boxes

FIGURES = (
    "map map_50 map_75 map_small map_medium map_large "
    "mar_1 mar_10 mar_100 mar_small mar_medium mar_large"
).split()
BOX = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 100, 100]}
FOUND = BOX | {"score": 0.9}


def scene(seed, images=25):
    """Boxes on a coarse grid, so that scores, overlaps and the limits of sizes all tie."""
    random = np.random.default_rng(seed)
    ids = random.permutation(3 * images)[:images].tolist()
    ids = [f"frame-{own}" for own in ids] if seed % 2 else ids
    objects, found = [], []
    for image in ids:
        for _ in range(random.integers(7)):
            box = 8 * np.r_[random.integers(4, size=2), random.choice([0, 2, 4, 5, 12, 14], 2)]
            place = {"image_id": image, "category_id": int(random.choice([0, 3, 7]))}
            area = float(box[2] * box[3] * random.choice([0.6, 1]))
            crowd = int(random.random() < 0.15)
            objects.append(place | {"bbox": box.tolist(), "area": area, "iscrowd": crowd})
            for _ in range(random.choice([0, 1, 2, 12, 120], p=[0.15, 0.4, 0.35, 0.08, 0.02])):
                moved = box + (
                    random.normal(0, 3, 4) if seed % 3 else 4 * random.integers(-1, 2, 4)
                )
                other = {"category_id": int(random.choice([0, 9]))} if random.random() < 0.2 else {}
                score = round(random.random(), 1 + seed % 4)
                found.append(place | other | {"bbox": moved.clip(0).tolist(), "score": score})
    truth = {
        "info": {},
        "images": [{"id": own} for own in ids],
        "categories": [{"id": own, "name": f"class {own}"} for own in (7, 0, 9, 3)],
        "annotations": [own | {"id": number} for number, own in enumerate(objects, 1)],
    }
    return truth, [found[at] for at in random.permutation(len(found))]


def reference(truth, found):
    objects = COCO()
    objects.dataset = copy.deepcopy(truth)
    objects.createIndex()
    evaluation = COCOeval(objects, objects.loadRes(copy.deepcopy(found)), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


def annotations(*objects, **parts):
    whole = {"images": [{"id": 1}], "categories": [{"id": 1, "name": "cat"}]}
    return whole | {"annotations": objects} | parts


@pytest.fixture
def detect(run):
    def evaluate(truth, *models, extra=""):
        files = {f"m{number}.json": json.dumps(found) for number, found in enumerate(models)}
        config = f"task: detection\ntruth: truth.json\npredictions: {list(files)}\n{extra}"
        return run(config, files | {"truth.json": json.dumps(truth)})

    return evaluate


def cap_finding(result):
    return next(own for own in result.findings if own.check == "detection-cap")


@pytest.mark.parametrize("seed", range(12))
def test_figures_equal_pycocotools(detect, seed):
    truth, found = scene(seed)
    result, expected = detect(truth, found, extra="threshold: 0.3"), reference(truth, found)
    values = [result.metric(name).value for name in FIGURES]
    assert [-1 if v is None else v for v in values] == pytest.approx(expected.stats, abs=1e-9)
    precision = expected.eval["precision"][..., 0, -1]
    for name, overlaps in {"map": slice(None), "map_50": 0, "map_75": 5}.items():
        for code, label in enumerate(result.classes):
            value = result.metric(name, label=label).value
            wanted = precision[overlaps, :, code].mean()
            assert (-1 if value is None else value) == pytest.approx(wanted, abs=1e-9)

    for category, counts in zip((0, 3, 7, 9), result.models[0].counts, strict=True):
        cells = [e for e in expected.evalImgs if e and e["aRng"] == [0, 1e10]]
        cells = [cell for cell in cells if cell["category_id"] == category]
        is_hit = np.concatenate(
            [
                (e["dtMatches"][0] > 0)[(np.array(e["dtScores"]) >= 0.3) & ~e["dtIgnore"][0]]
                for e in cells
            ]
        )
        objects = sum(np.sum(cell["gtIgnore"] == 0) for cell in cells)
        assert (counts.tp, counts.fp, counts.rows) == (is_hit.sum(), (~is_hit).sum(), objects)


def test_curves_pass_through_the_operating_point(detect):
    result = detect(*scene(2, images=150))
    assert [curve.label for curve in result.curves] == ["class 0", "class 3", "class 7"]
    for curve in result.curves:
        at = np.count_nonzero(np.array(curve.threshold) >= 0.5) - 1
        for name in ("precision", "recall"):
            expected = result.metric(name, label=curve.label).value
            assert getattr(curve, name)[at] == pytest.approx(expected)


def test_influences_are_those_of_leaving_a_detection_out():
    def step_sum(hit, objects):
        return np.sum(hit * hit.cumsum() / np.arange(1, len(hit) + 1)) / objects

    hit, objects = np.random.default_rng(0).random(30) < 0.6, 25
    _, near, stray = ClassBoxes(hit[None], ~hit[None], np.zeros(30, int), objects).influences()
    whole = step_sum(hit, objects)
    expected = [whole - step_sum(np.delete(hit, at), objects - hit[at]) for at in range(30)]
    assert near - hit * whole / (objects - 1) == pytest.approx(expected)
    assert stray[:-1][~hit] == pytest.approx(near[~hit])


def test_the_interval_is_as_wide_as_the_spread_between_samples(detect):
    rows = [detect(*scene(6 * seed + 2, images=60)).metric("map_50") for seed in range(40)]
    error = np.mean([row.high - row.low for row in rows]) / 2 / 1.96
    assert error / np.std([row.value for row in rows]) == pytest.approx(1, abs=0.35)


def test_the_interval_allows_for_the_bias_of_small_classes():
    random = np.random.default_rng(0)
    population = match_boxes(*scenes(random, 1500, classes=20, detections=10))
    held, _ = coverage(population, images=60, repeats=40, random=random)
    assert held.min() >= 0.85


def test_a_nearly_perfect_class_is_no_surer_than_its_recall(detect):
    boxes = [BOX | {"image_id": image} for image in range(50)]
    found = [box | {"score": 0.9 - at / 1000} for at, box in enumerate(boxes)]
    found.append(found[-2] | {"bbox": [500, 0, 9, 9]})
    result = detect(annotations(*boxes, images=[{"id": at} for at in range(50)]), found)
    ap, recall = (result.metric(name, label="cat") for name in ("map_50", "recall"))
    assert 0.999 < ap.value < 1
    assert ap.low < recall.low + 0.01


def test_models_are_compared_on_the_same_images(detect):
    truth, found = scene(4, images=100)
    gates = "gates: [{metric: map, max_drop: 0}, {metric: map_50, label: class 3, min: 0.99}]"
    result = detect(truth, found, found, found[::3], extra=gates)
    rows = [d for d in result.differences if (d.metric, d.label) == ("map", None)]
    expected = result.metric().value - result.metric(model="m2").value
    assert (rows[0].value, rows[0].better) == (pytest.approx(expected), "m0")
    assert [gate.passed for gate in result.gates] == [True, False]


@pytest.mark.parametrize("ids", [(0, 1), (1, 1), ("a", None)])
def test_annotation_ids_do_not_matter(detect, ids):
    other = {"bbox": [200, 0, 100, 100]}
    truth = annotations(BOX | {"id": ids[0]}, BOX | other | {"id": ids[1]})
    assert detect(truth, [FOUND, FOUND | other]).metric().value == 1


def test_no_detections_score_zero_and_absent_sizes_are_undefined(detect):
    result = detect(annotations(BOX), [])
    assert (result.metric().value, result.metric("map_small").value) == (0, None)
    assert "no detection in 1 image" in result.notes[0]


def test_ties_that_decide_the_figure_are_noted(detect):
    miss = FOUND | {"bbox": [200, 0, 100, 100]}
    first, last = (detect(annotations(BOX), found) for found in ([FOUND, miss], [miss, FOUND]))
    assert (first.metric().value, last.metric().value) == (1, 0.5)
    assert "from 0.500 to 1.000" in first.notes[0]
    assert not detect(annotations(BOX), [FOUND, miss | {"score": 0.8}]).notes


@pytest.mark.parametrize("as_corners", [True, False])
def test_boxes_saved_as_corners_are_noted(detect, as_corners):
    boxes = [BOX | {"bbox": [20 * at, 5, 50, 10]} for at in range(12)]
    corners = [BOX | {"bbox": [20 * at, 5, 20 * at + 50, 15]} for at in range(12)]
    found = [box | {"score": 0.9} for box in (corners if as_corners else boxes)]
    notes = detect(annotations(*boxes), found).notes
    assert any("left, top, right and bottom" in note for note in notes) == as_corners


def test_category_ids_that_count_from_a_placeholder_are_noted(detect):
    truth = annotations(BOX, categories=[{"id": 0, "name": "pets"}, {"id": 1, "name": "cat"}])
    assert "off by one" in detect(truth, [FOUND | {"category_id": 0}]).notes[0]
    assert not detect(truth, [FOUND, FOUND | {"category_id": 0}]).notes


def test_detections_as_people_save_them(write, tmp_path):
    truth, found = scene(1)
    saved = "\ufeff" + json.dumps(truth, indent="\t").replace("\n", "\r\n")
    frame = pd.DataFrame(found)
    frame.to_parquet(tmp_path / "found.parquet")
    lines = write("found.jsonl", "\n\n".join(map(json.dumps, found)))
    packed = write("found.json.gz", gzip.compress(json.dumps(found).encode()))
    keys = {"task": "detection", "truth": write("truth.json", saved)}
    expected = pytest.approx(reference(truth, found).stats[0], abs=1e-9)
    for data in (frame, tmp_path / "found.parquet", lines, packed):
        assert evalsheet.evaluate(keys | {"predictions": data}).metric().value == expected


def test_an_id_written_as_text_and_twin_names(detect):
    twins = [{"id": 1, "name": "crane"}, {"id": 2, "name": "crane"}]
    result = detect(annotations(BOX, categories=twins), [FOUND | {"image_id": "1"}])
    assert (result.metric().value, result.classes) == (1, ["crane (1)", "crane (2)"])


@pytest.mark.parametrize(
    ("objects", "images", "lowest", "status"),
    [(101, 1, 0.01, "flagged"), (60, 2, 0.25, "flagged"), (60, 2, 0.01, "passed")],
)
def test_detection_cap(detect, objects, images, lowest, status):
    boxes = [
        BOX | {"image_id": image, "bbox": [20 * at, 0, 10, 10]}
        for image in range(images)
        for at in range(objects)
    ]
    truth = annotations(*boxes, images=[{"id": image} for image in range(images)])
    result = detect(truth, [box | {"score": lowest + at / 200} for at, box in enumerate(boxes[1:])])
    assert cap_finding(result).status == status


@pytest.mark.parametrize(
    ("truth", "found", "message"),
    [
        (annotations(BOX), [FOUND, FOUND | {"category_id": 0}], "detection 2: `category_id`"),
        (annotations(BOX), [FOUND | {"image_id": 2}], "no image in truth.json"),
        (annotations(BOX), [FOUND | {"image_id": [1]}], "a number or a string"),
        (annotations(BOX), [BOX], "`score` holds nothing"),
        (annotations(BOX), [FOUND | {"score": float("nan")}], "`score` holds “NaN”"),
        (annotations(BOX), [FOUND | {"score": 90}], "set a `threshold`"),
        (annotations(BOX), [FOUND | {"bbox": [0, 0, 1]}], "four numbers"),
        (annotations(BOX), [FOUND | {"bbox": [0, 0, 9, None]}], "four numbers"),
        (annotations(BOX), [FOUND | {"bbox": [0, 0, -5, 9]}], "negative"),
        (annotations(BOX), [FOUND | {"bbox": [0, 0, 0.5, 0.5]}], "fractions of the image"),
        (annotations(BOX), annotations(BOX), "m0.json: not in COCO's format"),
        ([FOUND], [FOUND], "truth.json: not in COCO's format"),
        (annotations(BOX | {"category_id": 5}), [], "annotation 1: `category_id`"),
        (annotations(BOX, images=[{"id": 1}, {"id": 1}]), [], "not unique"),
        (annotations(), [], "no object to find"),
    ],
)
def test_bad_input_is_refused(detect, truth, found, message):
    with pytest.raises(EvalsheetError, match=message):
        detect(truth, found)


@pytest.mark.parametrize("threshold", ["{cat: 0.5}", "50"])
def test_a_threshold_that_cannot_apply_is_refused(detect, threshold):
    with pytest.raises(EvalsheetError, match=r"line 4: .*`threshold`"):
        detect(annotations(BOX), [FOUND], extra=f"threshold: {threshold}")


def test_a_missing_library_gives_the_install_command(detect, monkeypatch):
    monkeypatch.setitem(sys.modules, "hotcoco", None)
    with pytest.raises(EvalsheetError, match=r'pip install "\.\[detection\]"'):
        detect(annotations(BOX), [FOUND])


def test_a_float32_score_meets_its_threshold_and_an_undetected_class_is_drawn(write, tmp_path):
    classes = [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}]
    boxes = [BOX | {"id": own, "category_id": own} for own in (1, 2)]
    truth = {"images": [{"id": 1}], "categories": classes, "annotations": boxes}
    pd.DataFrame([FOUND]).astype({"score": "float32"}).to_parquet(tmp_path / "found.parquet")
    keys = {"truth": write("truth.json", json.dumps(truth)), "task": "detection", "threshold": 0.9}
    evaluation = evalsheet.evaluate(tmp_path / "found.parquet", **keys)
    assert evaluation.metric("recall", label="cat").value == 1
    legend = evaluation.figures()["precision-recall"].legends[0]
    assert [text.get_text() for text in legend.get_texts()] == ["cat", "dog (nothing found)"]
