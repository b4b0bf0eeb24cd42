# yaml-language-server: $schema=plan.schema.json
name: all-bundles
description: Validates every bundle in a folder, and goes on past one that is blocked.
params:
  folder:
    type: path
    default: ../fixtures/bundles
    description: A folder whose every entry is a bundle.
stages:
  - id: bundles
    matrix:
      bundle: ${{ glob(params.folder + "/*") }}
    stages:
      - uses: bundle-validate
        with:
          bundle: ${{ matrix.bundle }}
