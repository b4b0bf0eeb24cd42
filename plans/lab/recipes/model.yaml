# yaml-language-server: $schema=../../plan.schema.json
description: Freezes the lab's contract and proves it. Jobs with the same contract share one preflight.
params:
  model: {type: string, default: us.anthropic.claude-opus-5-5}
  effort: {type: string, default: high}
  system_prompt: {type: string, default: null, description: By default the protocol's own.}
stages:
  - uses: freeze
    with:
      environment: synthetic
      protocol: extended
      model: ${{ params.model }}
      effort: ${{ params.effort }}
      system_prompt: ${{ params.system_prompt }}
      max_steps: 30
      max_tokens: 64000 # thinking counts toward it, so a low limit would cut off the highest efforts
  - uses: preflight
