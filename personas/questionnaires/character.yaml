# Model-written for this project, to cover what Study 3 of Croissant et al. (2023) measured. The items are not theirs,
# and have not been validated.
title: Your impression of the character
instructions: Think only of the conversation that you have just had. How far do you agree with each statement?
scale: {low: 0, high: 6, low_label: Not at all, high_label: Completely}
items:
  human_like: {measure: Believability, text: The character came across like a real person.}
  natural: {measure: Believability, text: The way the character responded felt unforced.}
  responsive: {measure: Believability, text: What I wrote made a difference to what the character said.}
  indifferent: {measure: Believability, reverse: true, text: The character seemed indifferent to what was going on.}
  reads_behaviour: {measure: Emotional intelligence, text: The character can tell how someone close feels from how they act.}
  observant: {measure: Emotional intelligence, text: The character notices signs of emotion in other people.}
  sensitive: {measure: Emotional intelligence, text: The character takes care over other people's feelings.}
  understanding: {measure: Emotional intelligence, text: The character grasps why people feel as they do.}
  warm: {measure: Warmth, text: The character struck me as warm.}
  friendly: {measure: Warmth, text: The character struck me as friendly.}
  competent: {measure: Competence, text: The character struck me as competent.}
  capable: {measure: Competence, text: The character struck me as capable.}
