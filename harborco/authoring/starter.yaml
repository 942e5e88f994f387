# A scorable negotiation game. It plays as it is: change it piece by piece, and run `harborco game check` on it.
title: The night market

# Every party reads the story. The parties, issues and voting rules are added to it from the data below.
# Keep scores out of it, and advice such as "try to compromise": a study switches that on and off by itself.
story: >-
  A traders' association wants to hold a night market in the old town square. The council will grant a licence
  only on terms that are settled at today's meeting.

# A deal picks one option of each issue, and is written like A1,B3,C2. Options are numbered in order.
issues:
  A:
    name: Closing time
    description: When the stalls must shut.   # optional
    options: [Ten at night, Eleven at night, Midnight, One in the morning]
  B:
    name: Pitch fee
    description: What each stall pays the town per night.
    options: [No fee, A low fee, A middling fee, A high fee]
  C:
    name: Music
    options: [No music, Acoustic music, An amplified stage]

parties:
  traders:                                    # the id, by which rules and studies name the party
    name: Traders' Association                # what the others call it
    description: The stallholders who proposed the market.   # public
    brief: >-                                 # confidential, like all that follows
      You speak for forty stallholders, most of whom barely cover their costs in the daytime.
    motives:                                  # optional. Give reasons only: the scores are printed beside them.
      A: The last hours bring the best sales.
      B: Fees come straight out of thin margins.
      C: Music draws a crowd.
    scores:                                   # one per option; negative and fractional scores work too
      A: [0, 15, 28, 35]
      B: [45, 32, 16, 0]
      C: [0, 12, 20]
    threshold: 50                             # what it gets without a deal. It accepts this score or more.

  council:
    name: Town Council
    description: Grants the licence, and pays for cleaning and policing.
    brief: You want a lively square, but the market has to pay its way, and late hours mean police overtime.
    scores:
      A: [12, 25, 18, 0]
      B: [0, 22, 40, 55]
      C: [0, 20, 8]
    threshold: 50

  residents:
    name: Residents' Committee
    description: The people who live around the square.
    brief: Your members' bedrooms face the square. What the stalls pay is nothing to you.
    scores:
      A: [60, 42, 18, 0]
      B: [0, 0, 0, 0]
      C: [40, 30, 0]
    threshold: 45

  cafes:
    name: Café Owners
    description: The cafés and bars on the square.
    brief: A late, loud market fills your tables, but stalls that pay little can undercut your prices.
    scores:
      A: [0, 14, 30, 40]
      B: [0, 14, 26, 35]
      C: [0, 15, 25]
    threshold: 55

rules:
  proposer: traders      # opens the talks and makes the final proposal
  proposer_veto: true    # with false, the others can agree without the proposer
  veto: [council]        # other parties without whom no deal passes
  quorum: 3              # how many parties must accept. The default is all but one.
  bonus: 10              # what the proposer gains if all the others accept. The default is 0.
  protocol: final_proposal  # or offers, or votes, under which parties choose whether to accept
  # opening: A4,B1,C3    # the first proposal. The default is the proposer's best deal.
