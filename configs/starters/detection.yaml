# A starter config for object detection, which needs the `detection` extra.
# Paths start from this file.
title: Street scenes
domain: object_detection

# COCO annotations: an object with `images`, `categories` and `annotations`.
truth: annotations.json

# COCO results: a list of `image_id`, `category_id`, `bbox` as [x, y, width, height], and `score`.
# Export them down to a score of about 0.001. The first model is the subject, the last its baseline.
predictions:
  - {name: candidate, test: candidate.json}
  - {name: production, test: production.json}

# The score at which precision and recall are reported. mAP uses every score.
threshold: 0.5

# A gate that fails makes the command exit with status 1.
gates:
  - {metric: map, max_drop: 0.01}
  - {metric: map_50, label: person, min: 0.6}

# formats: [html, json, pdf]
