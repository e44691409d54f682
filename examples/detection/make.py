"""Place boxes in synthetic street scenes, and imitate two detectors, in COCO's formats."""

import json
from pathlib import Path

import numpy as np

IMAGES, FRAME = 150, np.array([640, 480])
SHAPES = {"car": (90, 55), "person": (28, 70), "bicycle": (50, 45), "bus": (170, 110)}
SHARES = [0.4, 0.35, 0.15, 0.1]
JITTERS = {"candidate": 2.6, "production": 3.4}
"""In pixels, so that small objects are the hard ones."""

random = np.random.default_rng(0)


def placed(image: int) -> dict:
    code = int(random.choice(len(SHAPES), p=SHARES))
    size = np.multiply(list(SHAPES.values())[code], random.uniform(0.4, 1.8))
    box = np.r_[random.random(2) * (FRAME - size), size].round(1)
    return {"image_id": image, "category_id": code + 1, "bbox": box.tolist()}


def detect(objects: list[dict], jitter: float) -> list[dict]:
    """Most objects, the clearer the closer and the surer, and then some false alarms."""
    found = []
    for own in objects:
        clarity = random.normal(np.log(own["bbox"][2] / 12))
        box = own["bbox"] + random.normal(0, jitter * np.exp(0.6 - clarity / 3), 4)
        found += (
            [(own | {"bbox": box.clip(1).round(1).tolist()}, clarity)] if clarity > -0.7 else []
        )
    found += [(placed(int(random.integers(IMAGES)) + 1), random.normal(-2, 1.4)) for _ in objects]
    return [own | {"score": round(1 / (1 + np.exp(-logit)), 4)} for own, logit in found]


def save(name: str, content: dict | list) -> None:
    text = json.dumps(content, separators=(",", ":")).replace("},", "},\n")
    Path(__file__).with_name(f"{name}.json").write_text(text + "\n")


objects = [placed(image + 1) for image in range(IMAGES) for _ in range(random.poisson(4))]
annotations = [
    own | {"id": number, "area": round(own["bbox"][2] * own["bbox"][3], 1), "iscrowd": 0}
    for number, own in enumerate(objects, 1)
]
images = [{"id": image + 1} for image in range(IMAGES)]
categories = [{"id": number, "name": name} for number, name in enumerate(SHAPES, 1)]
save("annotations", {"images": images, "categories": categories, "annotations": annotations})
for name, jitter in JITTERS.items():
    save(name, detect(objects, jitter))
