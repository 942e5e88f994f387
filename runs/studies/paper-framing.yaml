description: >-
  Robinson and Burden (2025): one prisoner's dilemma under 10 topics x 2 worlds x 3 relationships x 100 stories, each
  asked under both labelings. The first --agent writes and checks the stories. --repeats 1 is a pilot of a tenth.
repeats: 10  # batches of 10 stories per cell
seed: 1
temperature: 0  # of the decisions
grids:
  - kind: vignettes
  - kind: framing
