name: evalsheet
description: Evaluate prediction files, upload the report, comment on the pull request, and fail on a failed gate.
branding:
  icon: check-square
  color: blue

inputs:
  config:
    description: The config file, or a prediction file.
    default: evalsheet.yaml
  out:
    description: The folder to write the report to.
    default: report
  formats:
    description: What to write, separated by commas. markdown is always added.
    default: html,json,junit
  artifact:
    description: The name of the uploaded artifact, different for each use in a workflow. Empty uploads nothing.
    default: evalsheet-report
  comment:
    description: true comments on the pull request. Otherwise, and on other events, the summary goes to the job's page.
    default: "true"
  key:
    description: Tells this comment from those of other reports with the same title, as in a matrix.
    default: ""
  token:
    description: The token to comment with. It needs the permission to write to pull requests.
    default: ${{ github.token }}
  extras:
    description: Optional parts to install, such as detection.
    default: ""
  python-version:
    description: The Python that runs evalsheet. The job's own Python is left alone.
    default: "3.12"

outputs:
  passed:
    description: true if every gate passed and no finding reached fail_on, else false.
    value: ${{ steps.report.outputs.passed }}
  artifact-url:
    description: Where the uploaded report can be downloaded.
    value: ${{ steps.upload.outputs.artifact-url }}

# Inputs reach the scripts through env: an expression inside a script would be run as code.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install evalsheet
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        "$PYTHON" -m venv --clear "$RUNNER_TEMP/evalsheet"
        "$RUNNER_TEMP/evalsheet/bin/pip" install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"

    - id: report
      name: Write the report
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        OUT: ${{ inputs.out }}
        FORMATS: ${{ inputs.formats }}
      run: |
        rm -f -- "$OUT/summary.md"
        status=0
        "$RUNNER_TEMP/evalsheet/bin/evalsheet" report --out "$OUT" \
          --format "${FORMATS:+$FORMATS,}markdown" -- "$CONFIG" || status=$?
        # Status 1 with a fresh summary is a failed gate, on which the last step acts.
        if [ "$status" -eq 0 ]; then
          passed=true
        elif [ "$status" -eq 1 ] && [ -f "$OUT/summary.md" ]; then
          passed=false
        else
          exit "$status"
        fi
        echo "passed=$passed" >> "$GITHUB_OUTPUT"

    - id: upload
      if: inputs.artifact != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: error

    - id: comment
      name: Show the summary
      shell: bash
      env:
        OUT: ${{ inputs.out }}
        COMMENT: ${{ inputs.comment }}
        KEY: ${{ inputs.key }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        # The gates alone decide the job, so a comment that cannot be posted is only a warning.
        if [ "$COMMENT" = true ] && [ -n "$PULL_REQUEST" ]; then
          "$RUNNER_TEMP/evalsheet/bin/evalsheet" comment --pull-request "$PULL_REQUEST" \
            ${KEY:+--key "$KEY"} -- "$OUT/summary.md" && exit 0
          echo "::warning title=evalsheet::The comment was not posted. The summary is on the job's page."
        fi
        cat -- "$OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"

    - id: gate
      name: Fail on a failed gate
      shell: bash
      env:
        PASSED: ${{ steps.report.outputs.passed }}
      run: |
        if [ "$PASSED" != true ]; then
          echo "::error title=evalsheet::A gate failed, or a finding reached fail_on. See the summary."
          exit 1
        fi
