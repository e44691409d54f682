# The clauses are paraphrased. docs/audit.md explains the keys.
name: EU AI Act
edition: >-
  Regulation (EU) 2024/1689, on high-risk systems, in its text of 2024. Later amendments are not
  reflected.
clauses:
  - clause: Article 9(8)
    asks: Testing against metrics and probabilistic thresholds that were fixed beforehand.
    needs: [gates, criteria_rationale, threshold, no_test_tuning]
  - clause: Article 13(3)(b)(i)
    asks: The system's intended purpose.
    needs: [intended_use]
  - clause: Article 13(3)(b)(ii)
    asks: >-
      The accuracy, robustness and cybersecurity that were tested and can be expected, with the
      metrics, and the circumstances that could change them.
    needs: [performance, factors, caveats]
    elsewhere: [robustness and cybersecurity]
  - clause: Article 13(3)(b)(iii)
    asks: >-
      Circumstances of use, or of foreseeable misuse, that could put health, safety or fundamental
      rights at risk.
    needs: [out_of_scope, ethical_considerations]
  - clause: Article 13(3)(b)(v)
    asks: Where appropriate, performance for specific persons or groups.
    needs: [slices]
  - clause: Article 13(3)(b)(vi)
    asks: >-
      Where appropriate, specifications of the input, or information on the training, validation
      and test data.
    needs: [training_data, evaluation_data, row_accounts]
  - clause: Article 13(3)(b)(vii)
    asks: Where applicable, what deployers need in order to interpret the output.
    needs: [threshold, calibration]
  - clause: Article 15(1)
    asks: >-
      An appropriate level of accuracy, robustness and cybersecurity, held throughout the system's
      life.
    needs: [performance, gates, monitoring]
    elsewhere: [robustness and cybersecurity]
  - clause: Article 15(3)
    asks: Accuracy levels and their metrics, declared in the instructions for use.
    needs: [performance, by_class]
    elsewhere: [the instructions for use]
  - clause: Annex IV, 2(g)
    asks: >-
      The validation and test procedures, the data and its main traits, the metrics for accuracy,
      robustness and possible discriminatory impact, and test reports dated and signed by the
      responsible persons.
    needs: [methods, evaluation_data, row_accounts, performance, slice_gaps, provenance, sign_off]
    elsewhere: [robustness]
  - clause: Annex IV, 3
    asks: >-
      Capabilities and limits, with the accuracy overall and for specific groups, foreseeable
      unintended outcomes and sources of risk, human oversight, and specifications of the input.
    needs: [performance, slices, checks, caveats, ethical_considerations, oversight]
    elsewhere: [specifications of the input]
  - clause: Annex IV, 4
    asks: Why the performance metrics suit this system.
    needs: [metric_rationale]
