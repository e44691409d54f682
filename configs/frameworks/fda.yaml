# The clauses are paraphrased. docs/audit.md explains the keys.
name: FDA guidance
edition: >-
  Three non-binding documents. "Diagnostics" is the Statistical Guidance on Reporting Results from
  Studies Evaluating Diagnostic Tests (final, 13 March 2007). "AI draft" is the draft guidance on
  Artificial Intelligence-Enabled Device Software Functions (7 January 2025). "GMLP" is the guiding
  principles of Good Machine Learning Practice (27 October 2021).
clauses:
  - clause: Diagnostics, 5 (context)
    asks: The intended use, the population studied, and the benchmark that gave the true condition.
    needs: [intended_use, evaluation_data, reference_standard]
  - clause: Diagnostics, 5 (accuracy)
    asks: >-
      Sensitivity together with specificity, each with a two-sided 95% interval, and the 2 × 2
      table.
    needs: [sensitivity_specificity, intervals_95, confusion]
  - clause: Diagnostics, 5 (subgroups)
    asks: Results for each site and each relevant subgroup.
    needs: [slices]
  - clause: Diagnostics, 5 (scores)
    asks: A description of the quantitative result behind a yes or no.
    needs: [curves, threshold]
  - clause: Diagnostics, 5 and 6 (accounting)
    asks: An account of all subjects and results, with no equivocal result discarded.
    needs: [row_accounts]
    elsewhere: [subjects who are not in the prediction files]
  - clause: Diagnostics, 6 (benchmark)
    asks: >-
      A benchmark that does not depend on the test's own result. Against one that is no reference
      standard, percent agreement in place of sensitivity and specificity.
    needs: [reference_standard]
  - clause: AI draft, VI.B
    asks: >-
      Performance metrics with an interval on each, results for subgroups at each operating point,
      and known limitations.
    needs: [performance, confusion, slices, caveats]
  - clause: AI draft, VIII
    asks: >-
      Where, when and how much data was collected, the reference standard, and test data kept apart
      from development.
    needs: [training_data, evaluation_data, row_accounts, reference_standard, separate_groups]
  - clause: AI draft, IX
    asks: How thresholds were chosen, and any calibration.
    needs: [threshold, calibration]
  - clause: AI draft, X
    asks: The version of the model that was tested, and no tuning on the test data.
    needs: [version, provenance, no_test_tuning]
  - clause: AI draft, X.A
    asks: >-
      Endpoints and success criteria set beforehand, the reasoning for the sample size, an account
      of all subjects, and subgroup analyses.
    needs: [gates, criteria_rationale, sample_size, row_accounts, slices]
  - clause: GMLP, 3
    asks: Data that represents the intended patients.
    needs: [evaluation_data, factors, slices]
  - clause: GMLP, 4
    asks: Training and test sets that are independent of each other.
    needs: [training_data, no_test_tuning, separate_groups]
    elsewhere: [overlap with the training rows]
  - clause: GMLP, 8
    asks: Testing under clinically relevant conditions.
    needs: [evaluation_data, performance, slices]
  - clause: GMLP, 9
    asks: Clear, essential information for users.
    needs: [intended_use, intended_users, out_of_scope, performance, caveats]
  - clause: GMLP, 10
    asks: Monitoring of the deployed model, and management of the risks of retraining.
    needs: [monitoring]
