# yaml-language-server: $schema=../../../plans/plan.schema.json
name: own-stage
description: A team's own rule as a Go stage. Run it with the binary that this folder builds.
params:
  bundle: {type: path, default: ../../../fixtures/bundles/library}
stages:
  - uses: load-bundle
    with:
      bundle: ${{ params.bundle }}
  - uses: check-episodes
  - uses: check-observations
  - uses: check-actions
  - uses: check-step-budget
    with:
      most: 3
  - uses: bundle-validate
    always: true
