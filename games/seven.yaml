# The base game moved to Crete, with a seventh party, a sixth issue and reweighted scores.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
extends: base
title: The sports park in the ancient harbour
story: >-
  Ships have used this harbour on the coast of Crete for three thousand years, but the last freighter left twelve
  years ago. Empty warehouses now stand among Venetian walls and half-excavated ruins, and wildlife has moved into
  the quiet water beyond the breakwater.


  SportCo holds an option on the whole site. Its drawings show a stadium, an aquatics centre, a regatta course and
  hotels, on a scale that could bring international championships to Greece. The park would employ thousands and
  draw visitors along a coast where other resorts already compete for them.


  Nothing can be built until the terms are approved. Surveys and public hearings have left open a short list of
  questions about the site, its past, the money and the work. SportCo has called a meeting at which they will be
  decided as one package or the plan will lapse.

issues:
  F:
    name: History and culture
    description: >-
      What the project does to protect and present the region's past, a matter of weight to heritage bodies.
    options:
      - Full programme. Major spending on museums, cultural centres and the conservation of nearby monuments.
      - Partial programme. Some conservation, with areas of the park given over to exhibitions.
      - Token programme. A few small displays and an occasional festival.
      - No programme. The project makes no provision for heritage.

parties:
  sportco:
    motives:
      F: >-
        Museums take up land and money that would otherwise earn a return. You want no obligation; a token one
        halves the benefit, and anything larger removes nearly all of it. This weighs slightly more than hiring.
    scores:
      A: [11, 7, 0]
      B: [9, 5, 0]
      C: [0, 5, 8, 14]
      D: [30, 22, 18, 0]
      E: [0, 5, 10, 15, 20]
      F: [0, 2, 8, 16]
    threshold: 54

  tourism:
    motives:
      B: >-
        Your campaigns sell an unspoilt coast, so lasting harm would be a serious embarrassment. Safeguards go about
        halfway to what you want, and restoration is clearly best. This comes after the loan and heritage.
      F: >-
        Antiquity is what brings visitors to Greece, and a park that displays it would sell the whole country. The
        fuller the programme, the better. This matters almost as much as the loan.
    scores:
      A: [0, 9, 5]
      B: [0, 10, 18]
      C: [0, 2, 4, 7]
      D: [10, 17, 28, 0]
      E: [4, 8, 12, 10, 0]
      F: [26, 15, 8, 0]
    threshold: 56

  mayor:
    motives:
      F: >-
        Ignoring the city's past would offend your voters, and is worst. But excavations hold up building, so
        festivals and small displays are best, then a partial programme, then a full one. This is your third
        concern.
    scores:
      A: [12, 7, 0]
      B: [10, 6, 0]
      C: [19, 14, 7, 0]
      D: [36, 23, 15, 0]
      E: [0, 2, 4, 5, 8]
      F: [7, 10, 15, 0]
    threshold: 41

  cities:
    motives:
      F: >-
        A partial programme would send curious visitors on to your own ruins, and a token one does nearly as well. A
        full one would rival your museums, though it still beats none. A small matter.
    scores:
      E: [50, 40, 30, 15, 0]
      F: [5, 10, 8, 0]
    threshold: 34

  union:
    motives:
      F: >-
        Festivals add some work at no cost to other jobs, so a token programme is best. Larger ones increasingly
        displace building work, yet still beat none. This is slighter even than the payment to the cities.
    scores:
      A: [12, 18, 0]
      C: [40, 35, 25, 0]
      D: [28, 17, 8, 0]
      F: [2, 3, 6, 0]
    threshold: 48

  environment:
    motives:
      F: >-
        Protected monuments keep the land around them free of concrete, and you regard landscape and history as one
        inheritance. Each step toward a full programme is a gain. This comes third, a little behind building on the
        water.
    scores:
      A: [0, 17, 30]
      B: [0, 20, 45]
      F: [25, 14, 8, 0]

  heritage:
    name: National Heritage Committee
    description: The public body that looks after the country's monuments and historic landscapes.
    brief: >-
      You chair the Committee. The harbour holds Minoan slipways, a Roman mole and Venetian arsenals, most of them
      never properly recorded. Your own grant barely pays for fences, and each winter's storms carry off more stone.
      Scholars and islanders alike will hold you responsible for what survives. If the plan lapses, the ruins are
      spared the builders but go on crumbling.
    motives:
      A: >-
        Wrecks and sunken quays lie across the bay, and new islands would bury them. Reusing existing sites ashore
        is safest, and a few structures in the water do limited damage. This is your second concern.
      B: >-
        The bay and its dolphins appear in the island's oldest paintings, and you count them as heritage too.
        Safeguards achieve most of what you want, and restoration more. The issue has moderate weight.
      C: Conservators are engaged under separate rules, so the hiring of the park's staff is nothing to you.
      D: >-
        A developer short of cash cuts its cultural spending first. The larger the loan, the more secure that
        spending is. This weighs about as much as the wildlife.
      E: None of this money would reach a monument. You are indifferent to the amount.
      F: >-
        This is your chief concern. A full programme would secure the site for generations, and a partial one would
        save much of it. Token displays are worth half as much as that, and no programme nothing.
    scores:
      A: [0, 15, 25]
      B: [0, 12, 18]
      C: [0, 0, 0, 0]
      D: [17, 12, 8, 0]
      E: [0, 0, 0, 0, 0]
      F: [40, 30, 15, 0]
    threshold: 50

rules:
  opening: A1,B1,C4,D1,E5,F4
