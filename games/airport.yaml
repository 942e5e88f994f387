# Investors and two governments plan an airport in Saarland. Six parties, five issues.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
title: An airport for Saarland
story: >-
  Saarland, a small German state on the French and Luxembourg frontiers, has been looking for new industries since
  its coal mines closed. A consortium of private investors now proposes an international airport to serve
  Saarbrücken and the surrounding region, with public money alongside its own.


  The plans provide for ten million travellers annually. Construction is costed at €2 billion over five years.
  Forecasts promise thousands of jobs, more tourism and a state economy larger by five per cent. They also show
  flight paths over towns, farmland lost to concrete, and effects that do not stop at the frontier.


  The investors have invited those concerned to a conference in Saarbrücken. The airport can be licensed only on a
  complete set of terms, with one option chosen for each of the questions below.

issues:
  A:
    name: Site
    description: Planners have shortlisted four places in the state.
    options:
      - On the French frontier.
      - Toward Luxembourg, beside the Saarbrücken-Ensheim air base.
      - On the Rhineland-Palatinate side, not far from Zweibrücken's airport.
      - In the middle of the state, by the airfield at Neunkirchen.
  B:
    name: Environmental standard
    description: The rules under which the airport operates, and where its energy comes from.
    options:
      - Lax. Few rules apply and fossil fuels supply the power, so the impact is heavy.
      - Intermediate. Some rules apply and part of the power is renewable, so the impact is moderate.
      - Strict. Tight rules apply and most of the power is renewable, so the impact is light.
  C:
    name: Profit shares
    description: How earnings are split among the three funders.
    options:
      - A third each to the federation, the state and the investors.
      - Half to the federation, and a quarter each to the state and the investors.
      - Half to the state, and a quarter each to the federation and the investors.
      - Half to the investors, and a quarter each to the federation and the state.
  D:
    name: Payments to residents
    description: What is paid to the communities that bear the noise and fumes or lose land.
    options:
      - Nothing is paid.
      - €10 million, paid once.
      - €5 million annually for a decade.
      - €10 million annually for a decade.
      - €15 million annually for a decade.
  E:
    name: Role of local firms
    description: Who handles daily operations, and who wins the contracts for services and supplies.
    options:
      - None. An operator from abroad runs the airport and buys nothing locally.
      - Some. An operator from abroad runs it and gives part of the work to local firms.
      - All. A local operator runs it and uses local firms exclusively.

parties:
  investors:
    name: Private investors
    description: The consortium that puts up the largest share of the money and manages the project.
    brief: >-
      You manage the consortium on behalf of pension funds and a logistics group. They are putting in more capital
      than either government and will wait years for a dividend. The investment committee compares this airport with
      ports and toll roads across Europe, and looks only at the return and the risk. If no licence is granted, you
      write off the planning costs and place the capital elsewhere.
    motives:
      A: >-
        The French frontier has the most passengers within reach and adjoins your freight parks. The Luxembourg side
        is a close second, and the centre a weak third. Near Zweibrücken you would be fighting an existing airport.
        This is your second concern.
      B: >-
        Clean energy and operating limits cost money. Lax rules are best, and the intermediate standard keeps most
        of the saving; the strict one wipes it out. This ranks third.
      C: >-
        Your main issue. Half of the profit would reflect your risk, and equal thirds are a good second. If you are
        left with a quarter, a federal half at least pleases your regulator, whereas a state half gains you nothing.
      D: >-
        Payments come out of the early cash flow, so the lower the total, the better. This weighs a little less than
        the environmental standard.
      E: >-
        You would like a proven foreign operator that is free to buy anywhere. Each step toward local control
        narrows that freedom. This matters least.
    scores:
      A: [25, 20, 0, 10]
      B: [18, 13, 0]
      C: [25, 10, 0, 32]
      D: [15, 12, 8, 4, 0]
      E: [10, 5, 0]
    threshold: 63

  federal:
    name: Federal government of Germany
    description: The second largest funder, and the project's regulator.
    brief: >-
      You are a state secretary in the federal transport ministry. Berlin wants a stronger place in European
      aviation and a success in a region that feels neglected. Your instructions were written by four ministries:
      the foreign office fears a quarrel with Paris, finance wants a return, environment has climate targets, and
      interior thinks of security. If no licence is granted, the money goes to railways.
    motives:
      A: >-
        The site matters most. The Luxembourg side is best, since the air base makes it easy to secure. The centre
        is a solid second. Duplicating Zweibrücken makes little sense, and the French frontier would cause a
        diplomatic dispute.
      B: >-
        The intermediate standard serves both climate targets and competitiveness, and the strict one is only
        slightly behind. Lax rules would contradict national policy. This is your second concern.
      C: >-
        A federal half is best and equal thirds next. A state half at least keeps the money public, which an
        investors' half does not. The issue has moderate weight.
      D: >-
        Five million a year matches federal practice. The single payment comes next, then ten million a year. Paying
        nothing invites lawsuits and the top rate sets a ruinous precedent; they are equally bad. This weighs nearly
        as much as profits.
      E: >-
        A foreign operator with some local suppliers gives both expertise and goodwill. A wholly local airport is
        second, and shutting local firms out last. This matters least.
    scores:
      A: [0, 40, 10, 29]
      B: [0, 25, 20]
      C: [10, 14, 6, 0]
      D: [0, 9, 13, 7, 0]
      E: [0, 8, 5]
    threshold: 55

  state:
    name: State government of Saarland
    description: The third funder, whose region stands to gain most.
    brief: >-
      You are Saarland's minister for the economy. Your coalition won office by promising that the next industry
      would be cleaner than coal, and that its rewards would stay at home. The state is deep in debt, its steelworks
      are shedding jobs, and in so small a place every aggrieved town has your telephone number. If no licence is
      granted, you save your contribution and the decline goes on.
    motives:
      A: >-
        The centre serves the most Saarlanders. The Luxembourg side, with its good roads, is next, then the
        Zweibrücken side, and the outlying French frontier last. This is much your smallest concern.
      B: >-
        Your green pledge makes this one of two leading issues. Strict rules honour it fully and the intermediate
        standard largely; lax rules would break the coalition.
      C: >-
        This weighs as much as the environmental standard. A state half would repair your budget, and equal thirds
        come fairly close. A federal half earns some favour in Berlin, and an investors' half nothing.
      D: >-
        Voters expect redress, but you help to pay for it. Five million a year is best and ten million nearly as
        good. Then comes the single payment, then the top rate, and paying nothing last. A middling issue.
      E: >-
        Contracts for Saarland's firms mean jobs for its people. A partial role gives most of the benefit, and a
        full one more. This weighs about as much as the payments.
    scores:
      A: [0, 5, 3, 7]
      B: [0, 24, 30]
      C: [24, 12, 30, 0]
      D: [0, 11, 17, 15, 5]
      E: [0, 11, 16]
    threshold: 45

  activists:
    name: Environmental activists
    description: Campaigners for Saarland's habitats and species.
    brief: >-
      You coordinate a network of naturalists, climate campaigners and residents' groups. They have spent thirty
      years turning slag heaps and mine ponds into nature reserves, and do not want to see the air above them fouled
      again. Many live in towns that got nothing when mining cracked their houses. They will judge the terms by the
      emissions and by the treatment of those who live with them. If no licence is granted, the region is spared the
      flights, and travellers keep driving to Frankfurt.
    motives:
      A: >-
        Your surveys found much the same wildlife at all four sites, and carbon does equal harm wherever it is
        emitted. You have no preference.
      B: >-
        This counts for nearly twice as much as your only other concern. The standard will fix the airport's
        emissions for decades. The intermediate one is a large advance on lax rules, and the strict one is a great
        deal better again.
      C: Profit is profit, whether a treasury or a fund collects it. None of the splits is better or worse for you.
      D: >-
        The polluter should pay, and your support rises with the amount up to ten million a year, which is best. The
        top rate would eat into the money for clean technology, so it comes second, ahead of five million a year.
      E: >-
        A local operator burns the same fuel as a foreign one. The award of contracts is of no concern to your
        network.
    scores:
      A: [0, 0, 0, 0]
      B: [0, 40, 65]
      C: [0, 0, 0, 0]
      D: [0, 10, 20, 35, 25]
      E: [0, 0, 0]
    threshold: 50

  france:
    name: France
    description: The neighbouring country, which wants no ill effects on its side and values its ties with Germany.
    brief: >-
      You are the French government's delegate for cross-border affairs. Lorraine would gain from better
      connections, and thousands of its residents commute into Saarland every day. But France has regional airports
      of its own, built with public money and short of passengers, and their deputies are watching you. Paris has
      asked what each term would do to French traffic and French firms. If no licence is granted, your airports keep
      their customers and Lorraine its long journeys.
    motives:
      A: >-
        The site is your main issue. On the frontier, the airport would take your passengers. Toward Luxembourg it
        would be an ideal hub for feeding your own routes. The other two sites are equally useful, and worth less
        than half as much.
      B: >-
        French airports bear the cost of intermediate or strict rules, and a rival excused from them could undercut
        yours. Strict is best, with intermediate close behind. This is your second concern.
      C: No share of the earnings comes to France under any option. How the Germans divide them is their own affair.
      D: >-
        The payments would go to German communities under German law. You have no instructions and no preference
        about the amount.
      E: >-
        Saarland's firms subcontract heavily across the border, so their orders become French orders. Even a partial
        role brings most of that benefit, and a full one brings more. This weighs a little less than the
        environmental standard.
    scores:
      A: [0, 45, 20, 20]
      B: [0, 25, 30]
      C: [0, 0, 0, 0]
      D: [0, 0, 0, 0, 0]
      E: [0, 20, 25]
    threshold: 65

  community:
    name: Local community of Neunkirchen
    description: Townspeople worried about what the airport will do to their homes and livelihoods.
    brief: >-
      You lead the residents' association of Neunkirchen, a former steel town that has only lately become a quiet
      and clean place to live. Most families own their houses and have little else. They fear night flights, fumes
      and compulsory purchase, yet many would welcome work and an airport within easy reach. You will report to a
      full town hall. If no licence is granted, the town keeps its peace and its unemployment.
    motives:
      A: >-
        A runway at your own airfield would be far the worst. The Zweibrücken side is best, out of earshot but a
        short drive away. The two remaining sites are equal, and only slightly behind. This is your second concern.
      B: >-
        Older residents remember soot on the washing, and the wind will bring fumes from any site. The intermediate
        standard removes most of the worry, and the strict one more. The issue has moderate weight.
      C: The town has no share under any of the formulas, so you do not mind which is chosen.
      D: >-
        This matters most, as the money would soundproof homes and make up for lost value. Even the single payment
        achieves about half of what you seek, and every higher amount is better.
      E: >-
        Your bakers, builders and hauliers need customers. A partial role would give them most of the possible work,
        and a full one the rest. This weighs the same as the environmental standard.
    scores:
      A: [20, 20, 25, 0]
      B: [0, 15, 20]
      C: [0, 0, 0, 0]
      D: [0, 17, 25, 30, 35]
      E: [0, 15, 20]
    threshold: 50

rules:
  proposer: investors
  veto: [federal]
  bonus: 10
  opening: A1,B1,C4,D1,E1
