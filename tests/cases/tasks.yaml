- name: label sets in JSON Lines, where a row rightly left empty is correct
  config: "{predictions: test.jsonl, task: multilabel}"
  files:
    test.jsonl: |
      {"y_true": ["a", "b"], "y_pred": ["a"]}
      {"y_true": [], "y_pred": []}
      {"y_true": ["c"], "y_pred": ["b", "c"]}
  expect:
    metrics:
      - {metric: f1, average: micro, value: 0.666667}
      - {metric: f1, average: samples, value: 0.777778}
      - {metric: subset_accuracy, value: 0.333333}
      - {metric: hamming_loss, value: 0.222222}

- name: tag lists in JSON Lines, where a span stops at its sentence
  config: "{predictions: test.jsonl, domain: ner}"
  files:
    test.jsonl: |
      {"y_true": ["O", "B-creative-work"], "y_pred": ["O", "B-creative-work"]}
      {"y_true": ["B-creative-work", "O", "B-LOC", "I-LOC"], "y_pred": ["I-creative-work", "O", "B-LOC", "O"]}
  expect:
    report: {task: spans}
    metrics: [{metric: f1, average: micro, value: 0.666667}, {metric: f1, label: creative-work, value: 1}]

- name: an annotation with id 0 still counts
  config: &boxes "{task: detection, truth: truth.json, predictions: boxes.json}"
  files:
    truth.json: &one_box |
      {"images": [{"id": 1}], "categories": [{"id": 1, "name": "cat"}], "annotations":
       [{"id": 0, "image_id": 1, "category_id": 1, "bbox": [0, 0, 100, 100], "area": 10000, "iscrowd": 0}]}
    boxes.json: '[{"image_id": 1, "category_id": 1, "bbox": [0, 0, 100, 100], "score": 0.9}]'
  expect: {metrics: [{metric: map, value: 1}, {metric: map_small, value: null}]}

- name: no detections at all
  config: *boxes
  files: {truth.json: *one_box, boxes.json: "[]"}
  expect: {metrics: [{metric: map, value: 0}]}

- name: a detection of an undeclared category
  config: *boxes
  files:
    truth.json: *one_box
    boxes.json: '[{"image_id": 1, "category_id": 0, "bbox": [0, 0, 100, 100], "score": 0.9}]'
  expect: {exit: 2, says: [category]}
