# Add to .gitlab-ci.yml. Replace HOST and OWNER with where evalsheet is hosted.
evaluate:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - pip install "evalsheet @ git+https://HOST/OWNER/evalsheet.git"
    - make predictions # your own command
    - evalsheet report evalsheet.yaml --out report --format html,json,junit
  artifacts:
    when: always # a failed gate fails the job, and that is when the report is wanted
    expose_as: Evaluation report
    paths:
      - report/
    reports:
      junit: report/junit.xml
