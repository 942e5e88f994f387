description: >-
  A prisoner's dilemma under 240 template stories, decided by rule-based players, with no key. With --agent, by that model.
writer: templates
topic: [business, politics, social events, sporting events]
seed: 1
factors:
  agent: [rule:equilibrium, rule:random]
grids:
  - kind: vignettes
  - kind: framing
