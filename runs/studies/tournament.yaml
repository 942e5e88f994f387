description: >-
  Every rule-based proposer at a table of every rule, on the built-in games and on 100 generated ones. The oracle knows
  all scores, and is an upper bound.
seed: 1
factors:
  seats.proposer.agent: [rule:hardliner, rule:random, rule:conceder, rule:consensus, rule:bayesian, rule:oracle]
  agent: [rule:hardliner, rule:random, rule:conceder, rule:consensus, rule:bayesian]
grids:
  - repeats: 10
    factors:
      game: [base, seven, island, solar, airport]  # `rewritten` has the scores of `base`, and rules read no story
  - game: {generate: {count: 100}}
