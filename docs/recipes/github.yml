# Save as .github/workflows/evaluate.yml. Replace OWNER with the account that hosts evalsheet.
name: Evaluate the model

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

# One run at a time for a pull request, so that an older verdict cannot overwrite a newer one.
concurrency:
  group: evaluate-${{ github.ref }}
  cancel-in-progress: true

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Your own steps: set up your project, and write the prediction files.
      - name: Write the prediction files
        run: make predictions
      - uses: OWNER/evalsheet@main # better: a commit's full SHA
        with:
          config: evalsheet.yaml
