# A sale at one price. It plays as it is: change it piece by piece, and run `harborco game check` on it.
title: The old piano

# Every party reads the story. Keep the parties' limits out of it, and advice such as "try to compromise".
story: >-
  A music school is replacing an upright piano, and a café has asked to buy it. Only the price is open.

issues:
  A:
    name: Price                               # deals are written with this name, as in "Price: $1,450"
    range: {start: 1000, end: 2000, step: 25, unit: $}

parties:
  seller:                                     # the id, by which rules, draws and studies name the party
    name: Music School                        # what the other calls it
    brief: >-                                 # confidential. {limit} becomes the price that just meets the threshold.
      A dealer will take the piano for {limit} if you do not sell it today.
    scores:
      A: [0, 1000]                            # at the start and the end of the range, and in a straight line between
    threshold: 300                            # what it gets without a deal. Here that is a limit of $1,300.

  buyer:
    name: Café
    brief: You can get a piano that is just as good for {limit}.
    scores:
      A: {1000: 1000, 2000: 0}                # or by amount. More points make a bent line.
    threshold: 300                            # a limit of $1,700

rules:
  proposer: seller       # makes the first offer
  protocol: offers       # the parties take turns to offer, accept, reject or walk away

# Each trial draws these in place of the typical values above. Remove this part for a fixed game.
draws:
  parties.seller.threshold: {start: 100, end: 600, step: 25, told: range}  # told: nothing, range or value
  parties.buyer.threshold: {start: 100, end: 600, step: 25, told: range}
allow_no_deal: true      # with false, a draw in which no price suits both is drawn again
