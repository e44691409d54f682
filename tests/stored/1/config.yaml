title: Stored format 1 (synthetic)
domain: medical_screening
predictions:
  - {name: new, test: test.csv, validation: validation.csv, columns: {score: new}, threshold: tune}
  - {name: old, test: test.csv, columns: {score: old}}
slices: [site]
costs: {false_positive: 1, false_negative: 4}
prevalence: 0.2
gates: [{metric: recall, min: 0.5}]
waive: {small-sample: The file is kept small on purpose.}
card: {intended_use: To test that stored results keep opening.}
audit: {frameworks: [sr-26-2]}
