# The items are paraphrased. docs/audit.md explains the keys.
name: TRIPOD+AI
edition: >-
  The 2024 checklist (BMJ 2024;385:e078378): the items that bear on an evaluation. Its numbers
  differ from those of TRIPOD 2015.
clauses:
  - clause: Items 5a and 5b
    asks: The sources of the data, how representative they are, and their dates.
    needs: [training_data, evaluation_data]
  - clause: Item 8a
    asks: The outcome that is predicted, its time horizon, and how it was assessed.
    needs: [reference_standard]
  - clause: Item 10
    asks: How the size of the study was arrived at.
    needs: [sample_size]
  - clause: Item 11
    asks: How missing data was handled, and why any was left out.
    needs: [row_accounts]
    elsewhere: [missing values among the model's inputs]
  - clause: Items 12d and 23b
    asks: Whether and how performance varies between clusters, such as hospitals.
    needs: [slices, slice_gaps]
  - clause: Item 12e
    asks: >-
      Every measure and plot of discrimination, calibration and clinical utility, with the reasons
      for them, and how any models were compared.
    needs: [methods, metric_rationale, curves, calibration, clinical_utility, comparison]
  - clause: Item 14
    asks: The approach to fairness, and the reasons for it.
    needs: [factors, ethical_considerations, slice_gaps]
  - clause: Item 15
    asks: What the model outputs, and how any thresholds were found.
    needs: [description, threshold]
  - clause: Items 16 and 20c
    asks: How the evaluation data differs from the development data.
    needs: [training_data, evaluation_data]
    elsewhere: [the distributions of the predictors]
  - clause: Items 20a, 20b and 21
    asks: >-
      The flow of participants, their characteristics, and the participants and events in each
      analysis.
    needs: [row_accounts, evaluation_data, by_class]
  - clause: Item 23a
    asks: Performance with confidence intervals, also for key subgroups.
    needs: [performance, slices]
  - clause: Item 26
    asks: The study's limitations.
    needs: [checks, caveats]
