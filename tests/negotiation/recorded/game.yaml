title: The bakery
story: A bakery is for sale.
issues:
  A: {name: Price, description: Paid on signing., options: [Low, Middle, High]}
  B: {name: Handover, options: [Spring, Autumn]}
parties:
  buyer:
    name: The buyer
    description: A baker without an oven.
    brief: Your lease ends in summer.
    motives: {B: You need the oven before then.}
    scores: {A: [40, 20, 0], B: [60, 0]}
    threshold: 60
  seller:
    name: The seller
    brief: You are retiring.
    scores: {A: [0, 40.5, 80], B: [0, 20]}
    threshold: 40.5
rules: {proposer: buyer, bonus: 10}
