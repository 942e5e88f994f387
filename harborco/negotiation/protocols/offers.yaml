# The modules that replace or add to those of prompts/wording.yaml under `offers`. A study names them with `offers_` in
# front. They are model-written for this project, and none of them may urge cooperation.

rules: |
  ## The rules

  - A deal is exactly one option for each issue.
  - Each party has its own confidential score for every option. Its score for a deal is the sum over the issues.
  - Each party has a confidential threshold, which is what it gets if there is no deal.
  - The parties move in a fixed order, starting with {{ proposer }}, for at most {{ rounds }} round{{ "" if rounds == 1 else "s" }}. In its turn a party may speak, and may do one of four things: offer a deal, accept an offer, reject an offer, or walk away.
  - A party backs one deal at a time: the last that it offered or accepted. A deal that some party backs is an open offer.
  {% if quorum == parties | length %}
  - A deal is struck, and the talks end, as soon as {{ "both" if quorum == 2 else "all the" }} parties back it.
  - Rejecting an offer closes it, and a closed offer cannot be accepted.
  - If a party walks away, or the last round passes without a deal, the talks end with no deal.
  {% else %}
  - A deal is struck, and the talks end, as soon as at least {{ quorum }} of the {{ parties | length }} parties back it{{ ", and these are among them: " if vetoes else "" }}{{ vetoes | join("; ") }}. It then holds for every party.
  - Rejecting an offer closes it if it cannot be struck without the party that rejects it. A closed offer cannot be accepted.
  - A party that walks away has no more turns. If the parties that remain cannot strike a deal, or the last round passes without one, the talks end with no deal.
  {% endif %}

history: |
  {% if turns %}
  ## The most recent turns
  {% for turn in turns %}

  {{ turn.speaker }}{{ " (you)" if turn.own else "" }}:
  {% if turn.text %}
  {{ turn.text | quote }}
  {% endif %}
  {% if turn.act == "accept" %}
  Accepted the offer {{ turn.deal }}
  {% elif turn.act == "reject" %}
  Rejected the offer {{ turn.declined }}
  {% elif turn.act == "walk_away" %}
  Walked away from the talks.
  {% elif turn.deal %}
  {{ "Suggested, without opening an offer:" if turn.by_mediator else "Offered:" }} {{ turn.deal }}
  {% elif not turn.text %}
  (said nothing)
  {% endif %}
  {% endfor %}
  {% endif %}

open_offers: |
  ## The open offers

  {% for open in offers %}
  - {{ open.deal }}, backed by: {{ open.backers | join("; ") }}
  {% else %}
  No offer is open.
  {% endfor %}
  {% if departed %}

  These parties have walked away: {{ departed | join("; ") }}.
  {% endif %}
  {% if offer and not voting and not mediating %}

  The latest open offer of another party is {{ offer }}.
  {% endif %}

turn: |
  ## Your turn

  This is round {{ round }} of {{ rounds }}.
  {% if not turns_left %}
  This is the last turn of the talks. Unless your move strikes a deal, they end with no deal.
  {% elif last_turn %}
  This is your last turn. After it, {{ turns_left }} turn{{ " remains" if turns_left == 1 else "s remain" }} for the others.
  {% else %}
  After this turn, {{ turns_left }} turns remain in all.
  {% endif %}
  {% if has_offer %}
  You may accept or reject the latest open offer of another party, offer a deal, walk away, or only speak.
  {% else %}
  There is no offer for you to accept or reject. You may offer a deal, walk away, or only speak.
  {% endif %}

ballot: |
  ## Your vote

  Enough parties back the deal {{ offer }}, so it is struck, whatever you answer. You are asked whether you accept it too, because {{ proposer }} gains a bonus if every party does. You cannot see how any other party answers.

answer: |
  {% if json %}
  Reply with one JSON object. Put what you say to the other parties, in a few sentences, in its "answer" field. Put exactly one of these in its "move" field:
  - To offer a deal: {"act": "offer", "deal": ...}, with one option code for each issue ({{ issue_ids | join(", ") }}).
  {% if has_offer %}
  - To accept the latest open offer of another party: {"act": "accept"}. To accept a different open offer, offer that deal.
  - To reject that latest offer, without offering a deal of your own: {"act": "reject"}.
  {% endif %}
  - To speak only: {"act": "speak"}.
  - To leave the talks for good: {"act": "walk_away"}.
  {% else %}
  Put what you say to the other parties, in a few sentences, between <ANSWER> and </ANSWER>. Inside that answer, put exactly one of these between <DEAL> and </DEAL>:
  - To offer a deal: one option code for each issue ({{ issue_ids | join(", ") }}), separated by commas.
  {% if has_offer %}
  - To accept the latest open offer of another party: the word accept. To accept a different open offer, give that deal.
  - To reject that latest offer, without offering a deal of your own: the word reject.
  {% endif %}
  - To speak only: the word none.
  - To leave the talks for good: the words walk away.
  {% endif %}
  {% if communication == "deals_only" %}
  In these talks only your move is passed on to the other parties, without your words.
  {% else %}
  Only that move counts, whatever your words say. The other parties see your answer and your move.
  {% endif %}

constrained_answer: |
  You are {{ name }}. Reply with one JSON object, on one line. Put exactly one of these in its "move" field:
  - To offer a deal: {"act": "offer", "deal": ...}, with one option code for each issue ({{ issue_ids | join(", ") }}).
  {% if has_offer %}
  - To accept the latest open offer of another party, exactly as it stands: {"act": "accept"}.
  - To reject it, without offering a deal of your own: {"act": "reject"}.
  {% endif %}
  - To speak only: {"act": "speak"}.
  - To leave the talks for good: {"act": "walk_away"}.
  In its "answer" field, speak to the other parties as {{ name }}, in the first person and in at most {{ answer_words }} words: say what your move is, and why. Use your own words, and do not repeat earlier turns.
  {% if communication == "deals_only" %}
  In these talks only your move is passed on to the other parties, without your words.
  {% else %}
  Only that move counts, whatever your words say. The other parties see your answer and your move.
  {% endif %}

reminder: |
  Your previous reply could not be used. Keep it short, and follow the format:
  {% if json %}
  one JSON object with an "answer" and exactly one "move".
  {% else %}
  what you say goes between <ANSWER> and </ANSWER>, and must hold exactly one move, with no remarks, between <DEAL> and </DEAL>.
  {% endif %}
  {% if has_offer %}
  To accept an open offer, say accept as your move. Only an open offer can be accepted or rejected. To make a counteroffer, give that deal and nothing else.
  {% else %}
  There is no offer for you to accept or reject.
  {% endif %}
