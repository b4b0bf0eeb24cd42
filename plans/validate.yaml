# yaml-language-server: $schema=plan.schema.json
name: validate
description: Every standard check of a trace bundle, one by one, and then its record.
params:
  bundle:
    type: path
    default: ../fixtures/bundles/library
    description: The folder that holds bundle_manifest.json.
stages:
  - uses: load-bundle
    with:
      bundle: ${{ params.bundle }}
  - uses: check-projection-protocol
  - uses: check-interaction-policy
  - uses: check-episodes
  - uses: check-observations
  - uses: check-actions
  - uses: check-authority-verdicts
  - uses: check-state-transitions
  - uses: check-recovery-receipts
  - uses: check-cold-replay
  - uses: check-outcomes
  - uses: check-negative-cases
  - uses: check-non-public-state
  - uses: check-source-modules
  # A team's own checks go here.
  - uses: bundle-validate
    always: true
