# The sections are paraphrased. docs/audit.md explains the keys.
name: SR 26-2
edition: >-
  The guidance on model risk management of the Federal Reserve, the OCC and the FDIC (17 April
  2026), which replaces SR 11-7.
clauses:
  - clause: Section III
    asks: Rigour in proportion to the model's purpose and the exposure to it.
    needs: [intended_use, out_of_scope]
    elsewhere: [the exposure]
  - clause: Section V, conceptual soundness
    asks: >-
      A record of the model's design, assumptions, choice of data and testing in development.
      Benchmarking is one way to assess them.
    needs: [description, training_data, metric_rationale, comparison, checks]
  - clause: Section V, outcomes analysis
    asks: The model's outputs set against real outcomes, and against the bank's own thresholds.
    needs: [performance, reference_standard, calibration, gates, criteria_rationale]
  - clause: Section V, ongoing monitoring
    asks: >-
      Performance as products, clients, data and markets change, with limitations looked at again.
    needs: [monitoring, slices, caveats]
  - clause: Section VI
    asks: Clear roles, the handling of conflicts of interest, and an inventory of models.
    needs: [developer, version, oversight, provenance, sign_off]
    elsewhere: [conflicts of interest, the inventory]
