# yaml-language-server: $schema=../../plans/plan.schema.json
name: own-expression
description: A team's own rule as an expression over each row.
params:
  bundle: {type: path, default: ../../fixtures/bundles/library}
stages:
  - uses: load-bundle
    with:
      bundle: ${{ params.bundle }}
  - uses: check-episodes
  - uses: check-observations
  - uses: check-actions
  - uses: check-rows
    id: typing_has_digest
    with:
      rows: ${{ stages.check_actions.actions }}
      require: row.action_kind != "type" || row.input_digest startsWith "sha256:"
      code: TEAM_TYPING_WITHOUT_DIGEST
  - uses: bundle-validate
    always: true
