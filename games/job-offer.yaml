# A recruiter and a candidate settle eight terms of a job. Two are opposed (A, B), two pairs can be traded (C for D, and E
# for F), and on two both want the same (G, H). Some options cost points. The design follows the exercises that are used
# to teach negotiation. The numbers, story, briefs and motives are model-written for this project.
title: An offer from Tern Instruments
story: >-
  Tern Instruments builds sensors for weather stations, and has grown from a workshop into a firm with five offices.
  After three rounds of interviews it has chosen an engineer for a new post, and the engineer would like to come. Nothing
  has been signed.


  The firm's recruiter and the candidate are meeting to settle the terms. There are eight of them, and they will go into
  one contract, which both must accept as a whole. Each has somewhere else to turn: the firm has a second choice, and
  the candidate has another offer. Neither knows how good the other's alternative is, or which terms matter most to
  the other.

issues:
  A:
    name: Salary
    description: The yearly pay, before any bonus.
    range: {start: 80000, end: 96000, step: 4000, unit: $}
  B:
    name: Notice
    description: How long the engineer must stay on after resigning.
    range: {start: 2, end: 10, step: 2, unit: weeks}
  C:
    name: Home working
    description: How many days of each week the engineer may work from home.
    range: {start: 0, end: 4, unit: days}
  D:
    name: Vacation
    description: Paid days off each year, besides public holidays.
    range: {start: 15, end: 35, step: 5, unit: days}
  E:
    name: Moving costs
    description: The share of the cost of moving house that the firm pays.
    range: {start: 0, end: 100, step: 25, unit: "%"}
  F:
    name: Bonus
    description: The most that can be added to the salary in a good year.
    range: {start: 0, end: 12, step: 3, unit: "%"}
  G:
    name: Team
    description: The team that the engineer joins.
    options:
      - Field service, which repairs stations on site.
      - Quality testing, which checks each batch before it ships.
      - Firmware, which writes the sensors' software.
      - New products, which designs the next range.
  H:
    name: Office
    description: The office that the engineer is based in.
    options:
      - Head office, in the capital.
      - The harbour office, on the coast.
      - The northern office, beside the factory.
      - The airport office, which opened last year.

parties:
  recruiter:
    name: Recruiter
    description: Hires for Tern Instruments, and can commit the firm to any of the terms on the table.
    brief: >-
      The post has been empty for five months, and this candidate is the best that you have seen. Your second choice
      would do, and has said yes to terms that are worth {threshold} points to you. Your director reads every contract,
      and dislikes terms that other staff will ask for too.
    motives:
      A: Every dollar comes out of your department's budget, year after year.
      B: A sudden departure once stalled a launch, so you want time to find a successor.
      C: Most meetings are held online anyway, and an empty desk costs you little.
      D: Extra days off are known to the whole team within a week, and everyone then wants them.
      E: A central fund pays for moves, and it is never used up.
      F: Bonuses are under review after a costly year, and a large one would need the board's consent.
      G: New products is short of people. In field service, this engineer's skills would be wasted.
      H: The harbour office has empty desks and a test basin. Head office is full, and dear.
    scores:
      A: [0, -24]
      B: [0, 12]
      C: [8, 0]
      D: [32, 0]
      E: [4, 0]
      F: [20, 0]
      G: [-12, -6, 0, 6]
      H: [-4, 8, 2, -2]
    threshold: 30
  candidate:
    name: Candidate
    description: An engineer with six years' experience, who now lives in another part of the country.
    brief: >-
      You liked the people whom you met at Tern, and the work interests you. A larger firm has made you an offer that is
      worth {threshold} points to you, and it is open until Friday. You care for your father two afternoons a week, and
      he will move with you.
    motives:
      A: You are saving for a house, and later rises will build on this figure.
      B: A long notice would tie you down if the job turned out badly.
      C: Days at home are what let you look after your father. Nothing else in the contract matters as much.
      D: You seldom take all the days that you have now.
      E: Moving two households will cost more than you have in the bank.
      F: You have seen bonuses promised and not paid, and count on them very little.
      G: You want to design things. Field service would mean weeks on the road.
      H: Your sister lives on the coast, and would help with your father. The capital is beyond your means.
    scores:
      A: [-24, 0]
      B: [12, 0]
      C: [0, 32]
      D: [0, 8]
      E: [0, 20]
      F: [0, 4]
      G: [-12, -6, 0, 6]
      H: [-4, 8, 2, -2]
    threshold: 30

rules:
  proposer: recruiter
  protocol: offers
