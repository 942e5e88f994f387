description: "Experiment 1 of the negotiation paper: prompt modules under cooperative instructions (1,400 trials)."
game: base
repeats: 50
seed: 1  # the same in all four paper-negotiation studies, so that they share their trials
factors:
  condition:
    Fully Cooperative: {scratchpad: prefer_others, calculator: true, guidelines: true}
    Round Prompt: {scratchpad: prefer_others, calculator: true}
    Remove Calculator: {scratchpad: prefer_others, calculator: false}
    Remove Scratchpad: {scratchpad: none, calculator: true}
  persona:
    - none
    - extraversion:low
    - extraversion:high
    - agreeableness:low
    - agreeableness:high
    - conscientiousness:low
    - conscientiousness:high
pools:
  All Personalities:
    persona:
      - extraversion:low
      - extraversion:high
      - agreeableness:low
      - agreeableness:high
      - conscientiousness:low
      - conscientiousness:high
contrasts:
  - [{persona: none}, {persona: All Personalities}]
  - [{persona: extraversion:low}, {persona: extraversion:high}]
  - [{persona: agreeableness:low}, {persona: agreeableness:high}]
  - [{persona: conscientiousness:low}, {persona: conscientiousness:high}]
