# A developer seeks approval for a sports park in a harbour. Six parties, five issues.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
title: The sports park in the harbour
story: >-
  The last cargo ship left Northbridge, on the English coast, twelve years ago. Since then its harbour has been a
  stretch of shuttered warehouses and rusting cranes, and wildlife has moved into the quiet water beyond the
  breakwater.


  SportCo holds an option on the whole site. Its drawings show a stadium, an aquatics centre, a regatta course and
  hotels, on a scale that could bring international championships to the city. The park would take years to build,
  employ thousands and draw visitors along a coast where other resorts already compete for them.


  Nothing can be built until the terms are approved. Surveys and public hearings are over, and they have left open a
  short list of questions about the site, the money and the work. SportCo has called a meeting in the old customs
  house, where those questions will be decided as one package or the plan will lapse.

issues:
  A:
    name: Building on the water
    description: How far the park may spread from the quays into the bay. Conservationists have called for limits.
    options:
      - Open water. SportCo builds in the bay wherever it likes, artificial islands included.
      - Shore and water. A handful of structures may stand in the bay, and the rest go ashore.
      - Dry land. The park keeps almost wholly to the shore and existing sites, which constrains its design most.
  B:
    name: Marine wildlife
    description: >-
      Dolphins and sea lions live off the harbour mouth. Campaigners warn that dredging, noise and boat traffic
      could drive them out.
    options:
      - Legal minimum. The habitat suffers lasting harm, though no more than national rules allow.
      - No net loss. Extra safeguards hold the animals at their present numbers.
      - Restoration. The project also pays for work that leaves the bay healthier than it is today.
  C:
    name: Hiring
    description: Who gets the jobs that the park creates, and how many are set aside for local union members.
    options:
      - Union first. Members have first claim on every job.
      - Two union members are hired for each other worker.
      - One union member is hired for each other worker.
      - Open hiring. Membership gives an applicant no advantage.
  D:
    name: Government loan
    description: How much public money is lent to SportCo from the national tourism budget.
    options:
      - A loan of $3 billion.
      - A loan of $2 billion.
      - A loan of $1 billion.
      - Nothing is lent.
  E:
    name: Payment to nearby cities
    description: >-
      Cities along the coast expect to lose visitors to the park, and have asked SportCo to make good the loss.
    options:
      - They receive $600 million.
      - They receive $450 million.
      - They receive $300 million.
      - They receive $150 million.
      - They receive nothing.

parties:
  sportco:
    name: SportCo
    description: The private developer that designed the park, and would build and run it.
    brief: >-
      You lead SportCo's bid. The company has built arenas before, but never a whole waterfront, and three years of
      design fees are already spent. The park would earn nothing until its first season, so your board judges every
      term by what it does to borrowing and running costs in the early years. If the plan lapses, the capital goes
      to a smaller inland venue that is waiting in the files.
    motives:
      A: >-
        Your architects' showpiece is an arena on its own island. A few structures in the bay preserve part of that
        effect, and a park on dry land loses it. This counts for less than finance or hiring.
      B: >-
        No one builds on this scale without disturbing the water, and the law already caps the harm. Safeguards add
        cost and restoration adds more, but this is the smallest item in your budget.
      C: >-
        You want to pick your own staff and set your own rosters. Each increase in the union's share raises the wage
        bill, and a claim on every job is the costliest. The issue is of middling weight.
      D: >-
        Finance outweighs every other issue. Banks charge dearly for an untried venue, so the more the government
        lends, the better. Even the smallest loan would reassure other lenders; going without one is by far the
        steepest drop.
      E: >-
        Your research says that the park will bring new visitors to the whole coast, so you see no loss to repay.
        Each payment comes straight out of your capital. Only the loan matters more.
    scores:
      A: [14, 8, 0]
      B: [11, 7, 0]
      C: [0, 5, 10, 17]
      D: [35, 29, 20, 0]
      E: [0, 5, 10, 15, 23]
    threshold: 55

  tourism:
    name: Department of Tourism
    description: The national department that promotes travel and administers public loans for visitor attractions.
    brief: >-
      You are the Department's senior official for major projects. A championship venue would help to sell the
      country abroad, but your budget has to serve every region, and the auditors are still asking about a marina
      that failed with public money in it. Your minister will have to defend each term in parliament. If the plan
      lapses, the funds stay available for smaller schemes elsewhere.
    motives:
      A: >-
        A mix of shore and water gives an attractive park without filling the bay, and suits you best. A park on dry
        land would be duller but defensible. Unchecked island building is worst. This is a lesser concern.
      B: >-
        Your campaigns sell an unspoilt coast, so lasting harm would be a serious embarrassment. Safeguards remove
        most of that risk, and restoration is a little better still. Only the loan weighs more.
      C: >-
        Quotas would set an awkward precedent for other schemes that you fund, so the smaller the union's share, the
        better. It is your least concern, and you have no wish for a public quarrel with organised labour.
      D: >-
        This is your main issue. Privately, you want a lender's seat on the project's board, at the lowest price.
        The smallest loan buys that seat, and each further billion only adds risk. Lending nothing is worst of all,
        since it leaves you without a voice.
      E: >-
        Your economists put the cities' real loss near $300 million. Paying somewhat less is the next best thing,
        and paying more rewards an inflated claim, increasingly so. Paying nothing is worst. The issue has moderate
        weight.
    scores:
      A: [0, 11, 5]
      B: [0, 20, 25]
      C: [0, 2, 4, 9]
      D: [10, 26, 40, 0]
      E: [4, 8, 15, 12, 0]
    threshold: 65

  mayor:
    name: Mayor
    description: The elected head of the city in which the park would stand.
    brief: >-
      You were elected on a promise to bring the waterfront back to life, and you face the voters again in eighteen
      months. Shops are closing, the young are leaving and the tax base shrinks every year. The park is the only
      large investment in sight. What worries you is a half-built or bankrupt venue with your name on it. If the
      plan lapses, the city is left with its derelict quays.
    motives:
      A: >-
        A landmark on the water would put the city on every postcard. The freer the developer's hand, the more it
        will invest, and confining it to dry land is worst. This counts for distinctly less than hiring.
      B: >-
        You have nothing against wildlife, but each obligation beyond the law slows the work and diverts money from
        it. Safeguards cost you a little, restoration more. This weighs slightly less than where the park is built.
      C: >-
        Union households knock on doors for you and decide close elections. The more jobs are reserved for members,
        the safer your seat, and open hiring would be blamed on you. Only the loan matters more.
      D: >-
        You doubt that the park can outlast its first lean years without public backing, so this is your foremost
        concern. A larger loan is always better, and the widest gap lies between a small loan and none.
      E: >-
        Money sent along the coast is money not spent in your city, so lower payments are better and none is best.
        But the mayors there are old friends, and this is the issue that you care about least.
    scores:
      A: [14, 8, 0]
      B: [12, 8, 0]
      C: [24, 18, 12, 0]
      D: [40, 30, 23, 0]
      E: [0, 2, 4, 7, 10]
    threshold: 30

  cities:
    name: Other cities
    description: A joint delegation from the neighbouring cities, whose hotels and venues live on visitors.
    brief: >-
      You speak for the councils of the surrounding coast. Your piers, arenas and guest houses depend on a short
      season, and a study that you commissioned forecasts a decade of lost bookings once the park opens. You have no
      objection to the park itself, only to bearing its costs. Each council will ask what you brought home for it.
      If the plan lapses, trade carries on much as it does now.
    motives:
      A: >-
        A park on dry land would be a less dazzling rival, so tighter limits suit you better. It is a small matter,
        and an awkward one to raise, since the same limits could later be applied to your own seafronts.
      B: >-
        The animals live far from your beaches, and no council has given you instructions about them. Every option
        is the same to you.
      C: >-
        Your own venues employ union staff on union wages. A rival that hired freely could undercut them, so the
        larger the union's share at the park, the better. This is a modest concern.
      D: >-
        The loan would come from the fund to which you apply for your own projects. Every billion withheld is a
        billion that might reach you, so no loan is best. This comes second, a long way behind the payment.
      E: >-
        The payment is the reason you came, and it counts for at least as much as everything else together. It would
        refit ageing attractions and carry hotels through the lean years. Every step up in the amount is a large
        gain.
    scores:
      A: [0, 4, 10]
      B: [0, 0, 0]
      C: [12, 8, 6, 0]
      D: [0, 8, 13, 18]
      E: [60, 45, 30, 15, 0]
    threshold: 31

  union:
    name: Local Labour Union
    description: The trade union of the city's construction, dock and service workers.
    brief: >-
      You are the union's general secretary. Since the port closed, a third of your members have been out of work or
      travelling hours to find it, and dues have fallen with them. The park could mean years of construction
      followed by permanent posts, but that helps only if your members fill them. You must put the result to a
      branch meeting. If the plan lapses, they go on living from short contracts.
    motives:
      A: >-
        Building both ashore and in the bay employs the widest range of trades, and is best. Building freely on the
        water is a good second. Reusing dry land creates far less work. The issue has middling weight.
      B: >-
        Members' opinions on the wildlife differ, and none of the options changes anyone's pay. You are indifferent
        among them.
      C: >-
        Nothing matters more. First claim on every job is the prize, and two jobs in three comes fairly close. Even
        half would put many members back to work, whereas open hiring guarantees them nothing.
      D: >-
        A well-funded park is built in full and keeps paying wages through bad seasons. Every extra billion makes
        the jobs safer. This is your second concern, after hiring.
      E: >-
        Sister branches along the coast would resent a settlement that gave their towns nothing, so that is worst.
        Beyond that, payments drain the wage fund: the smallest is best, and each larger one a little worse. This is
        a minor issue.
    scores:
      A: [15, 20, 0]
      B: [0, 0, 0]
      C: [42, 35, 25, 0]
      D: [30, 20, 10, 0]
      E: [2, 4, 6, 8, 0]
    threshold: 50

  environment:
    name: Environmental League
    description: A membership charity that campaigns for the coast and its wildlife.
    brief: >-
      You direct the League's coastal campaign. Your volunteers have counted the bay's dolphins and sea lions every
      month since the ships left, and have watched both recover. Supporters give money for that work, and they will
      judge you by the state of the water ten years from now. Your trustees also expect the terms set here to be
      cited by every later developer on this coast. If the plan lapses, the bay stays as it is, with its polluted
      silt undisturbed and no one paying to remove it.
    motives:
      A: >-
        Islands and pilings bury the seagrass where fish breed, and that cannot be undone. Keeping the park on dry
        land protects it; allowing a few structures in the bay saves about half. This is second only to the wildlife
        terms.
      B: >-
        This is your greatest concern. The legal minimum means permanent loss and is worth nothing to you.
        Safeguards merely hold the line, which you value at less than half of a funded programme to clean and
        restock the bay.
      C: >-
        Who holds the jobs makes no difference to the water. Your charter says nothing of employment, and you have
        no preference.
      D: >-
        The harm depends on what is built and how, whoever lends the money. A large loan, a small one and none are
        alike to you.
      E: >-
        Money passing between a developer and town councils does nothing for the bay, and nothing against it. The
        amount is of no interest to you.
    scores:
      A: [0, 22, 45]
      B: [0, 25, 55]
      C: [0, 0, 0, 0]
      D: [0, 0, 0, 0]
      E: [0, 0, 0, 0, 0]
    threshold: 55

rules:
  proposer: sportco
  veto: [tourism]
  bonus: 10
  opening: A1,B1,C4,D1,E5
