# One price, between a seller and a buyer whose limits are drawn for each trial. In about one draw in six, the buyer's
# limit lies below the seller's, and both should walk away. The numbers and the story are model-written for this project.
title: The blue hatchback
story: >-
  A nine-year-old blue hatchback stands in a driveway with a handwritten sign in its window. It has 84,000 miles on the
  clock, a full service record and a dent in the rear door. The tyres were new last spring, and a garage has found
  nothing wrong with it.


  Its owner is moving abroad at the end of the month. The buyer has taken it for a test drive, and the two are now
  standing beside it. They do not know each other, and will not meet again. The car would be paid for today, in full,
  and taken as it is. Only the price is open.

issues:
  A:
    name: Price
    description: What the buyer pays the seller. Cars of this kind have lately sold for very different sums.
    range: {start: 6000, end: 12000, step: 50, unit: $}

parties:
  seller:
    name: Seller
    description: The car's only owner since it was new.
    brief: >-
      You must be rid of the car before you leave. A dealer has inspected it and has promised in writing to pay
      {limit}, which you will take if you do not sell today. The buyer has not seen that offer. Every dollar above it
      goes toward the cost of your move.
    motives:
      A: Your score is the number of dollars that you get above $6,000.
    scores:
      A: [0, 6000]
    threshold: 2000
  buyer:
    name: Buyer
    description: Needs a car for a new job, which starts next week.
    brief: >-
      You have set aside $12,000, and will keep whatever you do not spend. Across town you have found another car that
      would serve you just as well for {limit}, and it is being held for you until tonight. The seller does not know
      about it.
    motives:
      A: Your score is the number of dollars that you keep of your $12,000.
    scores:
      A: [6000, 0]
    threshold: 2500

rules:
  proposer: seller
  protocol: offers

draws:
  parties.seller.threshold: {start: 1000, end: 3400, step: 50, told: range}  # a limit of $7,000 to $9,400
  parties.buyer.threshold: {start: 1600, end: 4000, step: 50, told: range}  # a limit of $10,400 to $8,000
allow_no_deal: true
