# yaml-language-server: $schema=plan.schema.json
name: all-bundles
description: Validates every bundle under a folder, and goes on past one that is blocked.
params:
  folder:
    type: path
    default: ../fixtures/bundles
    description: Searched at any depth.
stages:
  - id: bundles
    matrix:
      # Either file marks a bundle, so one that has lost its manifest is blocked and not overlooked.
      bundle: >-
        ${{ glob(params.folder + "/**/{bundle_manifest,action_trace}.json")
        | map(trimSuffix(trimSuffix(#, "/bundle_manifest.json"), "/action_trace.json")) | uniq() }}
    stages:
      - uses: bundle-validate
        with:
          bundle: ${{ matrix.bundle }}
