# Two synthetic models with slices, patient groups and gates, and a filled-in card and audit.
title: Sepsis screen (synthetic)
domain: medical_screening
positive: sepsis
columns: {id: visit, truth: outcome, group: patient}
predictions:
  - name: candidate
    test: test.csv
    validation: validation.csv
    columns: {score: p_candidate}
    threshold: tune
  - name: production
    test: test.csv
    columns: {score: p_production}
    threshold: 0.15
baseline: production
slices: [sex, site, age, [sex, site]]
slice_edges: {age: [50, 70]}
prevalence: 0.12
gates:
  - {metric: recall, min: 0.8}
  - {metric: specificity, min: 0.75, use: bound}
  - {metric: f_beta, max_drop: 0.01}
formats: [html, json, markdown]
card:
  name: Sepsis screen
  description: Scores an emergency visit for sepsis from six measurements taken at triage.
  developer: The evalsheet project, as an example.
  version: "2.0"
  date: "2027"
  contact: The project's maintainers
  model_type: Logistic regression
  license: mit
  task: tabular-classification
  intended_use: To prompt a clinician to order a lactate test and blood cultures sooner.
  intended_users: Triage nurses and doctors in adult emergency departments.
  out_of_scope: Children, ruling sepsis out, and any real patient, since the data is synthetic.
  factors: Sex, age and hospital site. The east site's measurements are noisier than the others'.
  dataset: Synthetic emergency visits
  evaluation_data: Synthetic visits of patients who are in neither the training nor the validation rows.
  training_data: Synthetic visits of 2,000 patients at the same three sites.
  ethical_considerations: A missed case delays treatment, and many false alarms teach staff to ignore the screen.
  caveats: The data is synthetic, so these figures say nothing about real care.
audit:
  frameworks: [eu-ai-act, fda, tripod-ai]
  reference_standard: The generator in make.py draws each outcome, so the labels hold no error.
  metric_rationale: The screen only prompts a test, so recall matters most, within a bearable alarm rate.
  criteria_rationale: The gates show each kind of criterion. A real study fixes them before it sees the test rows.
  sample_size: Some 250 cases put recall within 0.05 either way.
  oversight: A clinician decides on every alert.
  monitoring: Recall and the alarm rate are reviewed for each site every quarter.
