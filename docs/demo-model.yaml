# What `make demo-model` plays. The game is the one that `harborco game new` starts from.
description: One short negotiation among four copies of a 3B model, on this machine.
game: ../harborco/authoring/starter.yaml
agent: local:HuggingFaceTB/SmolLM3-3B
rounds: 1
