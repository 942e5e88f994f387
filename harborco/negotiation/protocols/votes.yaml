# The modules that replace or add to those of prompts/wording.yaml under `votes`. A study names them with `votes_` in
# front. They are model-written for this project, and none of them may urge cooperation.

rules: |
  ## The rules

  - A deal is exactly one option for each issue.
  - Each party has its own confidential score for every option. Its score for a deal is the sum over the issues.
  - Each party has a confidential threshold, which is what it gets if no deal passes.
  {% if not rounds %}
  - After the opening there is one formal vote.
  {% elif voting_rounds | length == 1 %}
  - Every party speaks once in each round. There is one formal vote, after round {{ rounds }}.
  {% else %}
  - Every party speaks once in each round. There are up to {{ voting_rounds | length }} formal votes, after rounds {{ voting_rounds[:-1] | join(", ") }} and {{ rounds }}.
  {% endif %}
  - At a vote, {{ proposer }} puts one deal, which counts as accepting it. Every other party accepts or rejects it without seeing the others' votes, and the votes are then shown to all.
  - A deal passes if at least {{ quorum }} of the {{ parties | length }} parties accept it{{ ", and these are among them: " if vetoes else "" }}{{ vetoes | join("; ") }}. It then holds for every party, and the talks end.
  - If the last vote fails, the talks end with no deal.

past_votes: |
  {% if votes %}
  ## The formal votes so far
  {% for vote in votes %}

  The deal {{ vote.deal }} did not pass.
  Accepted by: {{ vote.accepted | join("; ") }}.
  {% if vote.rejected %}
  Rejected by: {{ vote.rejected | join("; ") }}.
  {% endif %}
  {% endfor %}
  {% endif %}

turn: |
  ## Your turn

  {% if opening %}
  You open the talks. Present this deal to the other parties as your opening proposal: {{ opening }}
  {% elif final %}
  The talks are over. You now put one complete deal to the last formal vote. If it does not pass, there is no deal.
  {% elif puts_deal %}
  You now put one complete deal to a formal vote. If it does not pass, the talks go on.
  {% else %}
  This is round {{ round }} of {{ rounds }}, and it is not a vote. You may support a deal that has been proposed, or propose another.
  {% if round in voting_rounds %}
  {{ "The last" if round == rounds else "A" }} formal vote follows this round.
  {% endif %}
  {% endif %}

ballot: |
  ## Your vote

  {{ proposer }} has put this deal to a formal vote: {{ offer }}
  You now accept or reject it. You cannot see how any other party votes.
  {% if turns_left %}
  If it does not pass, the talks go on.
  {% else %}
  This is the last vote. If it does not pass, there is no deal.
  {% endif %}

reminder: |
  Your previous reply could not be used. Keep it short, and follow the format:
  {% if json %}
  one JSON object with an "answer"{{ ' and a complete "deal"' if puts_deal else "" }}.
  {% else %}
  what you say goes between <ANSWER> and </ANSWER>{{ ", and must hold one complete deal between <DEAL> and </DEAL>" if puts_deal else "" }}.
  {% endif %}
