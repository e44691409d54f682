# Two taggers on synthetic prescriptions, where token accuracy flatters and some tags are invalid.
title: Entities in prescriptions (synthetic)
domain: ner
truth: truth.conll
predictions:
  - {name: candidate, test: candidate.conll}
  - {name: production, test: production.conll}
gates:
  - {metric: f1, min: 0.75}
  - {metric: recall, label: DRUG, min: 0.85}
  - {metric: f1, max_drop: 0.01}
