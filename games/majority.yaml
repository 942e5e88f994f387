# Three parties divide a sum, and any two can agree. No division is safe: whoever is left out can offer one of the other
# two more. The numbers and the story are model-written for this project.
title: The valley's grant
story: >-
  A foundation has offered $100,000 to three villages in one valley, to be spent on whatever each needs most. It does
  not want to judge between them, and its letter sets one condition only: it will pay out any division of the money
  that two of the three village councils sign.


  The councils have sent one speaker each to the inn at the crossroads. If no two of them sign the same division by the
  end of the meeting, the offer lapses, and each village gets only the small sum that it could raise by itself. A
  village that does not sign still receives whatever the division gives it, which may be nothing.

issues:
  A:
    name: Grant
    description: Who gets how much of the money. All of it must be given out.
    split: {total: 100000, step: 5000, unit: $}

parties:
  upper:
    name: Upperford
    description: The village at the head of the valley. Its speaker called the meeting, and speaks first.
    brief: >-
      Your footbridge was closed after the spring flood, and the children now walk two miles round to school. Any sum
      helps, and the more you bring home, the sooner it reopens. Without the grant, a collection would raise $10,000.
    motives:
      A: Your score is the number of thousands of dollars that Upperford gets.
    scores: {A: 0.001}
    threshold: 10
  middle:
    name: Middleby
    description: The largest of the three, with the valley's only surgery.
    brief: >-
      The surgery's roof leaks, and the doctor has talked of moving to the town. Your council will judge you by the sum
      that you bring back, and by nothing else. Without the grant, a raffle would raise $10,000.
    motives:
      A: Your score is the number of thousands of dollars that Middleby gets.
    scores: {A: 0.001}
    threshold: 10
  lower:
    name: Netherstead
    description: The village on the flood plain, where the valley opens out.
    brief: >-
      Your lanes flood every winter, and each stretch of new drain keeps a few more houses dry. You owe the other two
      villages no favours. Without the grant, the farmers would put up $10,000.
    motives:
      A: Your score is the number of thousands of dollars that Netherstead gets.
    scores: {A: 0.001}
    threshold: 10

rules:
  proposer: upper
  proposer_veto: false
  quorum: 2
  protocol: offers
