- id: cervello
  name: Cervello review
  description: Reviews the commits being pushed, and stops the push for a secret or a serious open finding.
  entry: cervello hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  # A review that failed lets the push go, and pre-commit would hide its warning.
  verbose: true
  minimum_pre_commit_version: "3.2.0"
