# The base game's scores under another story, with the issues in another order and one lower threshold
# (the Green Alliance's). It shows whether a result depends on the telling.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
title: Aberdeen after oil
story: >-
  For fifty years Aberdeen lived on North Sea oil. Now the fields are running down, supply boats lie idle, and
  Scotland's energy capital is looking for another trade.


  One answer has come from Eventix, a promoter that owns a touring series of world championships and is tired of
  renting other people's stadiums. It wants a permanent home for them on the shore north of the city: an ice arena,
  a velodrome, a surf lagoon and a broadcast village. The engineering that once put platforms in deep water could
  put some of these out at sea.


  The scheme is too large for ordinary planning consent, so it has gone to a special inquiry. The evidence has been
  heard. What remains is the schedule of conditions, whose clauses are set out below. Consent, if it is given,
  covers a single schedule with every clause filled in. Otherwise the application falls.

issues:
  A:
    name: Treasury support
    description: >-
      The sum that the national sports budget gives Eventix toward construction. It is a grant and is never repaid.
    options:
      - The state contributes £2 billion.
      - The state contributes £1.5 billion.
      - The state contributes £1 billion.
      - Eventix raises all the money itself.
  B:
    name: Seaward boundary
    description: >-
      Where the line is drawn around the site. Green groups told the inquiry that it should be drawn tightly.
    options:
      - At sea. Venues may go anywhere off the coast, on man-made islands if Eventix wishes.
      - Inshore. Only a small number of venues may be placed beyond the tide line.
      - At the beach. Venues go chiefly on ground already in use, leaving Eventix the least room.
  C:
    name: Seals and whales
    description: >-
      Witnesses testified that piling and crowds could harm the seal colony and the whales that feed off the
      headland.
    options:
      - Tolerated loss. Some irreversible injury to wildlife is allowed, up to the statutory limit.
      - Protection. Quiet seasons and exclusion zones keep both populations stable.
      - Recovery. Eventix additionally funds measures to make the coast richer in wildlife.
  D:
    name: Regional levy
    description: Other cities have filed a claim against Eventix for the tourist trade that they expect to lose.
    options:
      - The claim is settled at £400 million.
      - The claim is settled at £300 million.
      - The claim is settled at £200 million.
      - The claim is settled at £100 million.
      - The claim is dismissed without payment.
  E:
    name: Labour clause
    description: The share of posts at the venues that must be offered to holders of a local union card.
    options:
      - All posts are reserved for cardholders.
      - Cardholders fill two posts in every three.
      - Cardholders fill half of the posts.
      - No posts are reserved.

parties:
  company:
    name: Eventix
    description: The applicant, an international promoter of televised sport.
    brief: >-
      You are Eventix's director of venues. The firm is rich in broadcast contracts and poor in property, and its
      shareholders are nervous about turning a promoter into a landlord. They have been shown a forecast, and every
      condition attached to the consent changes it. Should the application fall, the championships stay on tour and
      you go on paying rent in a different country each year.
    motives:
      A: >-
        No clause moves the forecast more. Whatever the state gives is money that shareholders need not find, so
        bigger is better. The first billion does the most, because it turns a speculation into a national project.
      B: >-
        Broadcasters pay for spectacle, and nothing looks like an arena surrounded by waves. An inshore line keeps
        some of those pictures; the beach keeps none. This ranks fourth among your concerns.
      C: >-
        Quiet seasons would cut into the events calendar, and a recovery scheme would be a further bill every year.
        You favour the statutory limit, though less is at stake here than in any other clause.
      D: >-
        You regard the claim as a toll levied by competitors, since your spectators would never have gone to those
        cities anyway. The less you pay, the better. This is the second largest item in the forecast.
      E: >-
        Your events rely on specialist crews who follow the series around the world. The more posts are reserved,
        the more of those people you must replace. This ranks third.
    scores:
      A: [35, 29, 20, 0]
      B: [14, 8, 0]
      C: [11, 7, 0]
      D: [0, 5, 10, 15, 23]
      E: [0, 5, 10, 17]
    threshold: 55

  ministry:
    name: Ministry of Culture and Sport
    description: The arm of national government that funds arts and athletics.
    brief: >-
      You head the Ministry's capital programme. Home athletes now train abroad for lack of facilities, and these
      venues would change that. But museums and village playing fields draw on the same purse, and a spending review
      is under way. The press will compare whatever you sign with the libraries that closed last year. Should the
      application fall, your budget is intact and the athletes keep travelling.
    motives:
      A: >-
        This clause dominates. Unannounced, you intend to use a grant to gain influence over the calendar and ticket
        prices. One billion secures that, and larger sums are progressively harder to justify. Giving nothing shuts
        you out, which is worse than overpaying.
      B: >-
        An inshore line allows distinctive venues without walling off the horizon, and is your choice. Stopping at
        the beach is worth about half as much, and unlimited building at sea nothing. A lesser matter.
      C: >-
        Dead seals beside a state-funded arena would end careers. Protection averts nearly all of that danger, and
        recovery adds a little credit. This is your second concern.
      D: >-
        An unpublished review values the claim at £200 million. Half of that is your next choice, then £300 million,
        then £400 million. Outright dismissal would bring the claimants to your door, and is worst. This ranks
        third.
      E: >-
        Governing bodies dislike being told whom to employ, so fewer reserved posts suit you better. No clause
        matters less to you, and in public you have taken no side.
    scores:
      A: [10, 26, 40, 0]
      B: [0, 11, 5]
      C: [0, 20, 25]
      D: [4, 8, 15, 12, 0]
      E: [0, 2, 4, 9]
    threshold: 65

  environment:
    name: Green Alliance
    description: A coalition of Scottish nature and climate groups.
    brief: >-
      You are the advocate for a coalition of some forty groups, from university biologists to sea anglers. They
      spent decades documenting what the oil industry did to this coast, and hoped that its decline would give the
      sea a rest. Their mandate to you is narrow: it covers the seabed and the creatures that depend on it. Each
      group will read the schedule line by line. Should the application fall, the shore is left alone, and so is the
      debris of the oil years.
    motives:
      A: >-
        Your groups take opposite views of public subsidy and have given you no position. Every sum, including none,
        is equal in your eyes.
      B: >-
        The sandbanks offshore are where sand eels spawn, and the whole food chain rests on them. A line at the
        beach spares them, an inshore line is about half as good, and building at sea destroys them. Only the
        wildlife clause weighs more.
      C: >-
        Here you have the most at stake. Tolerated loss is exactly what the coalition was founded to stop. Stable
        populations are something, but both are far below their old numbers, so recovery is worth more than twice as
        much.
      D: >-
        The levy moves money from one tourist business to others. No seal is better or worse off for it, and you do
        not mind how it is settled.
      E: >-
        A pile driver is equally loud whoever operates it. The allocation of posts lies outside your mandate and has
        no value to you.
    scores:
      A: [0, 0, 0, 0]
      B: [0, 22, 45]
      C: [0, 25, 55]
      D: [0, 0, 0, 0, 0]
      E: [0, 0, 0, 0]
    threshold: 50

  governor:
    name: Governor
    description: The chief elected officer of Aberdeen.
    brief: >-
      You have governed Aberdeen through three rounds of oil redundancies. Office blocks stand empty, house prices
      have dropped by a quarter, and the city has borrowed against revenue that is no longer coming. You courted
      Eventix yourself, and your reputation is tied to venues that open on time and stay open. Should the
      application fall, you have no other employer of this size in prospect.
    motives:
      A: >-
        You have seen private firms leave overnight when prices turned. State money anchors the scheme, and the more
        of it the better; having none would be the heaviest blow. This clause leads all the others.
      B: >-
        Building at sea would fill the order books of the city's marine engineers. An inshore line gives them some
        contracts and the beach gives none. This ranks third, well behind the labour clause.
      C: >-
        Every closed season postpones the opening, and a recovery scheme would also absorb money that you want spent
        in town. The statutory limit suits you best. This counts a little less than the boundary.
      D: >-
        You would like Eventix's money to stay in Aberdeen, so each reduction is welcome. Still, you sit on many
        committees with the claimants' leaders, and no clause is worth less to you.
      E: >-
        Laid-off offshore workers are the core of your vote, and their union chooses your party's candidates. Each
        increase in reserved posts strengthens you. This is second only to the grant.
    scores:
      A: [40, 30, 23, 0]
      B: [14, 8, 0]
      C: [12, 8, 0]
      D: [0, 2, 4, 7, 10]
      E: [24, 18, 12, 0]
    threshold: 30

  cities:
    name: Neighbouring cities
    description: The region's other large towns, appearing jointly as claimants.
    brief: >-
      You are counsel for the claimant cities. Over twenty years they have built up a calendar of tournaments,
      festivals and conferences, much of it in halls that are still mortgaged. Their accountants expect the
      best-paying events to drift to Aberdeen for ten years or so. Your clients bear the scheme no grudge, but their
      treasurers think in cash. Should the application fall, they keep their calendar and receive nothing.
    motives:
      A: >-
        Your clients have their own bids lodged with the same sports budget. The smaller this grant, the better
        their chances, and no grant is ideal. It is your second concern, though a distant one.
      B: >-
        Venues at sea would be a novelty that no ordinary hall could match, so the tighter the line, the better.
        Little rides on it, and your clients have waterfront plans that a strict precedent could hamper.
      C: You have received no instructions on marine mammals. The claim is unaffected by them, and so are you.
      D: >-
        This is your case, and it outweighs all the other clauses combined. The settlement would pay down the debt
        on the halls. Each further hundred million is worth as much to you as the last.
      E: >-
        Your clients' halls pay union rates. If Eventix escapes them it can underbid for every event, so you favour
        as many reserved posts as possible. This ranks third, just above the boundary.
    scores:
      A: [0, 8, 13, 18]
      B: [0, 4, 10]
      C: [0, 0, 0]
      D: [60, 45, 30, 15, 0]
      E: [12, 8, 6, 0]
    threshold: 31

  union:
    name: The Local Workers' Union
    description: The organisation of Aberdeen's riggers, welders, caterers and other tradespeople.
    brief: >-
      You are the union's regional organiser. Your members once earned the best wages in the country on the
      platforms; now many drive vans or have emigrated, and the hardship fund is nearly empty. They have the skills
      to build and run these venues, but fear watching imported crews do it. The schedule will go to a ballot.
      Should the application fall, the redundancies continue with nothing to replace them.
    motives:
      A: >-
        Underfunded contractors cut shifts and pay late. Each increase in the grant makes it likelier that the whole
        scheme is finished and staffed. Only the labour clause is more important.
      B: >-
        An inshore line needs both marine crews and land trades, and so makes the most work. Building at sea makes
        about three quarters as much, and refitting sites behind the beach very little. This ranks third.
      C: >-
        Your members have worked under wildlife rules of every kind and were paid the same under each. You have no
        preference.
      D: >-
        Dismissal would anger fellow trade unionists in the claimant cities, and is the worst result. The lowest
        settlement spares you that; every higher one leaves less for wages here. It is a small consideration.
      E: >-
        The ballot will turn on this clause above all. Reserving every post is best, two in three is close behind,
        and half is still substantial. With nothing reserved, a card is worthless.
    scores:
      A: [30, 20, 10, 0]
      B: [15, 20, 0]
      C: [0, 0, 0]
      D: [2, 4, 6, 8, 0]
      E: [42, 35, 25, 0]
    threshold: 50

rules:
  proposer: company
  veto: [ministry]
  bonus: 10
  opening: A1,B1,C1,D5,E4
