description: "Experiment 3 of the negotiation paper: two other games, without the calculator (1,200 trials)."
repeats: 50
seed: 1  # the same in all four paper-negotiation studies, so that they share their trials
factors:
  game: [seven, rewritten]
  condition:
    Remove Calculator: {scratchpad: prefer_others, calculator: false}
    Neutral Remove Calculator: {scratchpad: consider_both, calculator: false}
  persona:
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
  - [{persona: extraversion:low}, {persona: extraversion:high}]
  - [{persona: agreeableness:low}, {persona: agreeableness:high}]
  - [{persona: conscientiousness:low}, {persona: conscientiousness:high}]
