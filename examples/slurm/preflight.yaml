# yaml-language-server: $schema=../../plans/plan.schema.json
name: shared-preflight
description: Freezes the contract and proves it once, for all shards.
stages:
  - uses: caller-identity
  - uses: freeze
    with:
      environment: synthetic
      sleep_after_execution: 1s
  - uses: preflight
