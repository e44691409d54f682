# Two detectors on synthetic street scenes, with the twelve COCO figures and an interval for mAP.
title: Street scenes (synthetic)
domain: object_detection
truth: annotations.json
predictions:
  - {name: candidate, test: candidate.json}
  - {name: production, test: production.json}
threshold: 0.4
gates:
  - {metric: map, max_drop: 0.01}
  - {metric: map_50, label: person, min: 0.6}
