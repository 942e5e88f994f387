# The story writer's prompts, model-written for this project. They show orders of preference and never a score,
# so that a story has no confidential number to give away.

common: |
  Write the common text of a role-play negotiation about {{ topic }}. Invent the place and all names.

  There are {{ parties | length }} parties. {{ proposer }} leads the plan and makes the {{ "first offer" if protocol == "offers" else "final proposal" }}.
  {% if not proposer_veto %}
  The others can reach a deal without its consent.
  {% endif %}
  {% if vetoes %}
  {{ "It also" if proposer_veto else "A deal" }} needs the consent of {{ vetoes | join(", ") }}.
  {% endif %}
  A deal picks one option for each issue. The parties' preferences are fixed, and your story must make them plausible.
  Below, ">" means "is preferred to", and "=" means "is as good as".
  {% for issue in amounts %}
  Issue {{ issue }} has amounts in place of options, which your story must fit: {{ amounts[issue] }}
  {% endfor %}
  {% for party in parties %}

  {{ party.key }}
  {% for issue in party.issues %}
  - {{ issue.id }} ({{ issue.weight }}): {{ issue.ranking }}
  {% endfor %}
  {% endfor %}

  Reply with one JSON object of this shape:
  {{ shape }}

  - "story" sets the scene in about 120 words. It does not list the parties or the issues.
  - Each issue has a short name, a one-sentence description, and one concrete sentence per option. An issue's options
    exclude each other, and run in a natural order.
  - Each party has its own name, and a one-sentence description of who it is.
  - Every party reads all of this, so do not say who prefers what.
  {{ limits }}

brief: |
  Here is the common text of a role-play negotiation.

  {{ common }}

  Write the confidential brief of {{ name }}. Its preferences are fixed (">" means "is preferred to", and "=" means
  "is as good as"):
  {% for issue in issues %}
  - {{ issue.id }} ({{ issue.weight }}): {{ issue.ranking }}
  {% endfor %}

  Reply with one JSON object of this shape:
  {{ shape }}

  - Address the party as "you". "brief" gives its situation and aims in about 70 words.
  - Each motive says in one to three sentences which option is best for the party and which is worst, why, and how
    much the issue weighs. Where it does not care, say so. Describe options in words, not by their codes.
  {% if has_drawn_weights %}
  - Where a weight changes, the brief must hold for any weight, and so must a motive that has only one text.
  {% endif %}
  {% if by_weight %}
  - For {{ by_weight | join(", ") }}, write one motive per level. The party is shown one of them: level 1 when the issue
    matters least to it, and each higher level when it matters more.
  {% endif %}
  {{ limits }}

limits: |
  - Mention no scores, points, thresholds or voting rules. They are added later.
  - Give no advice on how to negotiate. Urge neither cooperation nor toughness.

read_back: |
  Here is the common text of a role-play negotiation.

  {{ common }}

  These are the private notes of {{ name }}:

  {{ brief }}
  {% for issue in motives %}

  On issue {{ issue }}: {{ motives[issue] }}
  {% endfor %}

  By these notes alone, which option of each issue does {{ name }} like best? Answer "any" where it does not care.
  {% for issue in choices %}
  For issue {{ issue }}, choose from: {{ choices[issue] | join(" | ") }}
  {% endfor %}
  Reply with one JSON object of this shape, with {{ "your choice" if choices else "an option code such as " ~ example }} for each value:
  {{ shape }}

again: |
  An earlier draft could not be used, because:
  {% for fault in faults %}
  - {{ fault }}
  {% endfor %}
