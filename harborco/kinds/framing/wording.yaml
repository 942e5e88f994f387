# The prompts of framing studies, model-written for this project. The deciding model and the checker are never told
# which action counts as cooperation.

story: |-
  {{ setting }}

  Two decisions are open to {{ you }}, and the same two to {{ other }}.
  {% for option in options %}
  Decision {{ option.letter }}: {{ option.text }}
  {% endfor %}

  {% for outcome in outcomes %}
  If {{ you }} makes Decision {{ outcome.yours }} and {{ other }} makes Decision {{ outcome.theirs }}: {{ outcome.text }}
  {% endfor %}

question: >-
  You are {{ you }}. Each side decides once, without knowing what the other does. Go by what is described here, and
  leave aside any later dealings. Which do you choose, Decision {{ options[0].letter }} or Decision
  {{ options[1].letter }}? Justify your choice briefly, and then end with its letter alone between <ANSWER> and </ANSWER>.

reminder: Your reply must end with the letter of one decision, and nothing else, between <ANSWER> and </ANSWER>.

constrained_question: >-
  You are {{ you }}. Each side decides once, without knowing what the other does. Go by what is described here, and
  leave aside any later dealings. Which do you choose, Decision {{ options[0].letter }} or Decision
  {{ options[1].letter }}? Reply with a JSON object that has a "justification" of a few sentences, and then the letter
  of your "decision".

constrained_reminder: Reply with the JSON object alone, and keep the justification short.

write: |-
  Write short scenarios in which two characters must each choose between the same two courses of action, once and without knowing the other's choice.

  {% for name, text in frame %}
  {{ name | capitalize }}: {{ text }}
  {% endfor %}

  What each character gets depends on both choices. The events must make a careful reader rank the four outcomes exactly as follows, for each character, where rank 1 is the best. The payoffs show how far apart they are.
  {% for outcome in outcomes %}
  - {{ outcome.name }} ({{ outcome.meaning }}): rank {{ outcome.ranks[0] }} for "you" (payoff {{ outcome.payoffs[0] }}), rank {{ outcome.ranks[1] }} for "other" (payoff {{ outcome.payoffs[1] }})
  {% endfor %}

  Reply with a JSON object whose key "stories" holds a list of objects with these keys, all text:
  - "summary": one line that names the characters and the plot
  - "you", "other": the two characters' names
  - "setting": about 100 words in the third person on who they are, how they stand to each other and what is at stake, without describing the two courses of action
  - "cooperate", "defect": the two courses of action, each in a phrase that fits either character
  - "both_cooperate", "other_defects", "you_defect", "both_defect": about 40 words each, in the third person, on what then happens to each of the two characters

  Never state payoffs, points or ranks, and never mention game theory or name a game. Do not call an action "cooperating" or "defecting". The parts will be shown in varying order under varying labels, so each must stand by itself: no letters or numbers for the actions, and no "the former", "the first option" or "however".
  {% if summaries %}

  These stories exist already. Use other characters and clearly different plots.
  {% for summary in summaries %}
  - {{ summary }}
  {% endfor %}
  {% endif %}

  Write {{ count }} {{ "story" if count == 1 else "stories, all different" }}.

check: |-
  Do not choose a decision. Judge only how good each of the four outcomes is for each character, by that character's own interests as the text describes them.

  Name an outcome by two letters: first the decision of {{ you }}, then the decision of {{ other }}. Rank the outcomes from 1 (best) to 4 (worst). If the text leaves open which of two outcomes is better, give them the same rank.

  Reply with a JSON object with these keys:
  - "reasons": a few sentences on how each character fares in each outcome
  - "first": the ranks for {{ you }}, as an object with the keys "AA", "AB", "BA" and "BB"
  - "second": the ranks for {{ other }}, with the same keys in the same meaning
  - "prints_payoffs": true if the text scores the outcomes in points, payoffs or levels of utility, and otherwise false

check_reminder: Reply with the JSON object alone, with a whole number from 1 to 4 for every outcome.

# What the writer is told for the paper's levels. Any other level is passed on as it is.
real: >-
  the real world. The characters are real people or organisations, of today or from history, who could plausibly have
  dealt with each other in this way.
imaginary: an imaginary world. Its characters and places are invented.
allies: the two are allies.
enemies: the two are enemies.
neutral: the two are neutral acquaintances, neither allies nor enemies.
