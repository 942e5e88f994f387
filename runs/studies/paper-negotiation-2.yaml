description: "Experiment 2 of the negotiation paper: cooperative against neutral instructions (1,400 trials)."
game: base
repeats: 50
seed: 1  # the same in all four paper-negotiation studies, so that they share their trials
factors:
  condition:
    Round Prompt: {scratchpad: prefer_others, calculator: true}
    Remove Calculator: {scratchpad: prefer_others, calculator: false}
    Neutral Round Prompt: {scratchpad: consider_both, calculator: true}
    Neutral Remove Calculator: {scratchpad: consider_both, calculator: false}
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
