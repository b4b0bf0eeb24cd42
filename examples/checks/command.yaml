# yaml-language-server: $schema=../../plans/plan.schema.json
name: own-command
description: A team's own rule as a program that reads the rows on stdin.
params:
  bundle: {type: path, default: ../../fixtures/bundles/library}
stages:
  - uses: load-bundle
    with:
      bundle: ${{ params.bundle }}
  - uses: check-episodes
  - uses: check-observations
  - uses: check-actions
  - uses: command
    id: no_repeats
    with:
      run: [python3, no_repeats.py]
      stdin: ${{ stages.check_actions.actions }}
      findings: true
  - uses: bundle-validate
    always: true
