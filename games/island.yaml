# An island state seeks approval and a loan for a new airport. Six parties, five issues.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
title: A runway for the island
story: >-
  A small island state is reached by a weekly ferry and by propeller planes that land on a wartime airstrip.
  Long-haul jets pass overhead on their way to richer neighbours. The government has drawn up plans for an
  international airport, to be paid for with borrowed money, and expects it to bring visitors, trade and jobs.


  The island is also a place of reefs, forest and villages whose people were there long before the state. An airport
  would change it for good, and the plans have been argued over in every market and meeting house. With the
  engineering surveys finished, the government has convened talks on the terms in the old assembly hall. The project
  goes ahead only on a package that settles every question below.

issues:
  A:
    name: Site
    description: Surveyors have found three places where a runway would fit.
    options:
      - >-
        The coast by the capital. Roads and services are at hand, but sea life and indigenous land would suffer
        badly.
      - An inland town. Building is simpler and indigenous land is far away, but there is little to draw tourists.
      - >-
        A man-made island in the south. People and nature are barely disturbed, but the work is costly and
        difficult.
  B:
    name: Size of the loan
    description: More money buys capacity and better service, at the price of heavier debt and higher interest.
    options:
      - $300 million, for a bare airfield.
      - $500 million, for a small, plain airport.
      - $800 million, for a mid-sized airport.
      - $1.2 billion, for a large, first-class hub.
  C:
    name: Protection of nature
    description: What is done to prevent and offset ecological harm. Each level protects more and costs more.
    options:
      - No measures are taken at all.
      - Basic measures, such as drainage and waste control.
      - Moderate measures, which add habitat repair.
      - Advanced measures, covering every known harm.
  D:
    name: Review of social effects
    description: >-
      How closely the effects on local and indigenous people are examined. A deeper review gives them more voice and
      compensation, and takes more time and money.
    options:
      - No review.
      - A basic review.
      - A moderate review.
      - A thorough review.
      - An exhaustive review.
  E:
    name: Division of profits
    description: >-
      How earnings are split among the parties. Fixed shares carry less risk; earned shares may suit those who put
      in most.
    options:
      - Fixed shares, set beforehand whatever each party does.
      - Earned shares, which follow contribution and performance.
      - Part fixed and part earned.

parties:
  government:
    name: Government
    description: Leads the project, and is seeking finance, approval and a good return.
    brief: >-
      You are the minister for development. Fish and copra no longer pay for the island's schools, and a third of
      each graduating class emigrates. The cabinet has staked its term on the airport, and wants aircraft landing
      before the next election. You will answer both for the scale of what is built and for what it brings the
      treasury. If the talks end without a project, the old airstrip is patched once more.
    motives:
      A: >-
        Visitors and investors want to land beside the capital, your clear first choice. The man-made island is a
        distant second, and the inland town, which nobody asks to visit, is last. The site is your third concern.
      B: >-
        This matters most. Only a large hub can win routes from neighbouring countries, so more is always better.
        The two small budgets would buy little more than you have; the real gains begin with a mid-sized airport.
      C: >-
        Each level of protection adds consultants, permits and months, and you would rather spend on the terminal.
        Less is better, though this is a lesser issue.
      D: >-
        Hearings could push the opening past the election, so the lighter the review, the better. Of all the issues
        this one matters least.
      E: >-
        The state supplies the land and carries the debt, so earned shares would reward it best. A blend keeps most
        of that advantage, while fixed shares cap your income. Only the loan weighs more.
    scores:
      A: [17, 5, 9]
      B: [10, 15, 29, 40]
      C: [12, 8, 4, 0]
      D: [8, 6, 4, 2, 0]
      E: [0, 23, 17]
    threshold: 60

  bank:
    name: International development bank
    description: The lender. It looks for viable, sustainable projects, under green and ethical lending rules.
    brief: >-
      You are the bank's country director. Your last large loan in the region financed a port that displaced a
      village and then defaulted, and the board has not forgotten. This file will be read by credit officers, by the
      safeguards panel and by journalists. Your standing rests on loans that are repaid and cause no scandal. If
      there is no project, the money is lent to another country.
    motives:
      A: >-
        The man-made island raises the fewest objections under your rules, and the inland town is a fair second. The
        coast would harm both reefs and ancestral land. This weighs slightly less than the social review.
      B: >-
        Your foremost concern. Traffic forecasts support a mid-sized airport, and a small one could still pay its
        way. A bare airfield would attract no airlines and a hub would ruin the treasury; those extremes are equally
        poor.
      C: >-
        Green lending targets make this your second concern. Having any measures at all is the biggest step, and
        each higher level improves the file further.
      D: >-
        A loan with no review would be hard to defend. A basic one supplies most of the cover that you need, and
        each deeper level adds a little. The issue has moderate weight.
      E: >-
        You live on interest, so profits matter least. Fixed shares are the most predictable and suit you best, then
        a blend, and earned shares last.
    scores:
      A: [0, 9, 13]
      B: [10, 26, 40, 10]
      C: [0, 15, 20, 25]
      D: [0, 9, 11, 13, 15]
      E: [7, 0, 4]
    threshold: 60

  environment:
    name: Environmental NGO
    description: Campaigns to limit the project's harm to ecosystems and the climate.
    brief: >-
      You run the island's conservation society, with a staff of nine and a network of volunteer divers. Turtles
      nest on the beaches near the capital, and several forest birds live nowhere else on earth. Your donors abroad
      follow the airport closely, and the villagers who help with your surveys expect you to remember them too. If
      there is no project, the habitats remain as they are, unharmed and unfunded.
    motives:
      A: >-
        The coast would cost the reef and the nesting beaches, and is by far the worst. The man-made island disturbs
        least, with the inland town not far behind. This is your second concern.
      B: >-
        A bigger airport means more concrete and more flights. The smallest budget is best, and each increase is
        worse than the one before. This is one of your lesser issues.
      C: >-
        Nothing matters more, because these measures will govern the airport for its whole life. Basic ones achieve
        little. Habitat repair is the great step forward, and advanced measures are clearly better again.
      D: >-
        People who are heard make better guardians of their land. Holding a review at all counts most, and each
        deeper level adds something. This ranks third.
      E: >-
        Your monitoring work deserves a reward, but salaries need a steady income. A blend is best, earned shares
        next and fixed shares last. It is the slightest of your concerns.
    scores:
      A: [0, 20, 25]
      B: [11, 9, 5, 0]
      C: [0, 10, 29, 40]
      D: [0, 9, 11, 13, 15]
      E: [2, 5, 9]
    threshold: 60

  construction:
    name: Construction company
    description: Holds the building contract, and wants the job to be efficient and profitable.
    brief: >-
      You are the contractor's regional manager. Your firm won the tender on a thin margin, and must ship every
      crane and bag of cement across the ocean. Idle days cost a fortune, and the cyclone season shortens each
      working year. Head office judges you on the final account. If there is no project, the equipment goes to a
      road job on the mainland.
    motives:
      A: >-
        Firm, level ground makes the inland town the easiest job. The coast comes next, thanks to its roads and
        port. Raising an island from deep water could go badly wrong. The site matters a good deal.
      B: >-
        Your fee grows with the contract, and only the larger designs use the advanced plant on which you earn most.
        This is your main issue: each step up is better, especially beyond the small airport.
      C: >-
        Basic measures are best, since good drainage prevents stoppages. Having none is second. Habitat repair
        disrupts the schedule, and advanced measures do so most. A lesser issue.
      D: >-
        A basic review heads off blockades at little cost. Deeper ones bring growing delay, until an exhaustive
        review is as bad as none. This matters least.
      E: >-
        You will do more of the measurable work than anyone, so earned shares pay you best. A blend gives about two
        thirds of that benefit, and fixed shares none. This is about as important as the site.
    scores:
      A: [15, 22, 5]
      B: [10, 15, 29, 40]
      C: [6, 10, 2, 0]
      D: [0, 6, 4, 2, 0]
      E: [0, 22, 15]
    threshold: 57

  community:
    name: Indigenous community
    description: The island's first people, who seek to safeguard their ancestral ground and way of life.
    brief: >-
      You speak for the council of elders. Your villages, fishing grounds and burial places lie along the coast near
      the capital, which has already spread over half of what your grandparents held. Promises made when the harbour
      was built were never written down and never kept. You must explain the outcome to each village in person. If
      there is no project, life continues as it is, with the land intact and no compensation.
    motives:
      A: >-
        This matters above all. The coastal runway would cross your graves. The inland town is farthest from you and
        much the best. The man-made island spares your land but brings aircraft over your fishing waters, and is
        worth a little over half as much.
      B: >-
        A smaller airport brings fewer strangers and less pressure to sell land. The two low budgets are nearly
        alike, and the two high ones much worse. This is a minor issue.
      C: >-
        Moderate measures would keep the lagoon fit to fish, and are best. Advanced ones come second, as they would
        use money that could go to compensation. Basic ones help a little, and none is worst. This ranks third.
      D: >-
        The review is where your claims are recorded and paid, so it is your second concern. Even a basic one
        achieves half of what you seek, and each deeper level adds more.
      E: The elders do not regard the land as an investment. Every way of dividing profits is the same to you.
    scores:
      A: [0, 45, 25]
      B: [10, 8, 2, 0]
      C: [0, 5, 15, 9]
      D: [0, 15, 20, 25, 30]
      E: [0, 0, 0]
    threshold: 47

  tourism:
    name: Local tourism association
    description: Represents hotels, guides and shops, and wants the most for their trade.
    brief: >-
      You chair an association of family guest houses, dive schools and restaurants, most of them in or near the
      capital. Rooms stand empty for half the year because the journey takes two days. Several members have already
      borrowed to expand, and each season of waiting costs them interest. They want visitors, and soon. If there is
      no project, they go on living from backpackers and the odd yacht.
    motives:
      A: >-
        Guests who land by the capital are minutes from your doors. The man-made island is nearly as good, and would
        be a sight in itself. An inland airport is of no use to you. No issue makes a greater difference.
      B: >-
        More capacity means more guests, so each larger budget is better. The biggest gain is in getting beyond a
        bare airfield. This stands with the site as one of your two main concerns.
      C: >-
        Basic measures keep the beaches clean without delay, and are best. Moderate ones are worth half as much.
        Doing nothing spoils what you sell, and advanced measures take years; those are equally bad. A middling
        issue.
      D: >-
        A basic review avoids protests in front of guests. Each deeper level postpones the opening, until an
        exhaustive review is no better than none. This matters least.
      E: >-
        A blend gives small firms a floor and some reward, and is best. Fixed shares come next. Under earned shares
        the big contributors would take nearly everything. Also a middling issue.
    scores:
      A: [30, 0, 25]
      B: [10, 20, 25, 30]
      C: [0, 14, 7, 0]
      D: [0, 9, 5, 2, 0]
      E: [10, 5, 17]
    threshold: 57

rules:
  proposer: government
  veto: [bank]
  bonus: 10
  opening: A1,B4,C1,D1,E3
