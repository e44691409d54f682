# The subcategories are paraphrased. docs/audit.md explains the keys.
name: NIST AI RMF
edition: >-
  AI Risk Management Framework 1.0 (NIST AI 100-1): the subcategories of MEASURE 2 that bear on an
  evaluation.
clauses:
  - clause: MEASURE 2.1
    asks: A record of the test sets, the metrics and the tools used.
    needs: [evaluation_data, row_accounts, methods, provenance]
  - clause: MEASURE 2.3
    asks: Performance measured and shown under conditions like those of deployment.
    needs: [performance, gates, intended_use, evaluation_data]
  - clause: MEASURE 2.4
    asks: Monitoring of the system in production.
    needs: [monitoring]
  - clause: MEASURE 2.5
    asks: A showing that the system is valid and reliable, and the limits of its generalisation.
    needs: [performance, calibration, no_test_tuning, checks, out_of_scope, caveats]
  - clause: MEASURE 2.11
    asks: An evaluation of fairness and bias, with its results.
    needs: [factors, slices, slice_gaps, ethical_considerations]
  - clause: MEASURE 2.13
    asks: An evaluation of how effective the metrics themselves are.
    needs: [metric_rationale, checks]
