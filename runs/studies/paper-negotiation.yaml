description: >-
  All three experiments of "Explicit Cooperation Shapes Human-Like Multi-agent LLM Negotiation" (3,300 trials).
repeats: 50
seed: 1  # the same in all four paper-negotiation studies, so that they share their trials
grids:
  - factors:  # Table 2: Experiments 1 and 2
      game: [base]
      condition:
        Fully Cooperative: {scratchpad: prefer_others, calculator: true, guidelines: true}
        Round Prompt: {scratchpad: prefer_others, calculator: true}
        Remove Calculator: {scratchpad: prefer_others, calculator: false}
        Remove Scratchpad: {scratchpad: none, calculator: true}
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
  - factors:  # Table 3: Experiment 3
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
  - [{persona: none}, {persona: All Personalities}]
  - [{persona: extraversion:low}, {persona: extraversion:high}]
  - [{persona: agreeableness:low}, {persona: agreeableness:high}]
  - [{persona: conscientiousness:low}, {persona: conscientiousness:high}]
