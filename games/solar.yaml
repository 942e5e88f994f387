# A solar power station, built with foreign aid in a developing country. Six parties, five issues.
# Scores, thresholds and options: Abdelnabi et al. (2024). Design of the scorable game: Susskind (1985).
# The story, briefs and motives are model-written for this project.
title: Power from the plateau
story: >-
  In a dry province of a developing country, electricity comes from diesel generators, where it comes at all. The
  city has daily blackouts and most villages go dark at sunset. A project manager has prepared plans for a solar
  power station, financed by foreign aid, that would replace much of the imported fuel.


  The plans have raised questions about land, wildlife, theft and who will really be in charge. The project manager
  has called talks to decide them. Building starts only if one set of terms, covering every question, is approved.

issues:
  A:
    name: Area
    description: A larger station brings more revenue, jobs and growth, and does more ecological harm.
    options:
      - 50 hectares, which leaves almost no mark.
      - 150 hectares.
      - 250 hectares.
      - 350 hectares.
      - 450 hectares, the most that the sites allow.
  B:
    name: Site
    description: Three tracts are on offer, all from the same owners.
    options:
      - >-
        Outside the city. Well connected, safe and cheap to run, but the land is dear, nature suffers most and rural
        areas gain nothing.
      - >-
        Beside a village. Cheaper land, poorer roads and higher running costs; less harm to nature, and a strong
        lift for the rural poor.
      - On the remote plateau. Hard to reach and to guard; nature is barely touched, and rural areas gain somewhat.
  C:
    name: Owner
    description: Who holds and operates the finished station.
    options:
      - The aid agency. The soundest finances and upkeep, and the most foreign control.
      - The local NGO. The weakest finances and upkeep, with some foreign control.
      - The local government. Passable finances and upkeep, and the least foreign control.
      - A joint venture of several parties. Fair finances and upkeep, with some foreign control.
  D:
    name: Customers
    description: Where the electricity goes.
    options:
      - Nearby communities alone. This eases poverty and earns least.
      - >-
        Cities alone. They have the most customers and the best connected ones, so this is most efficient and earns
        most.
      - All regions equally, whatever their demand. Earnings and efficiency are middling.
  E:
    name: Guarding the station
    description: Who protects it from thieves and attackers.
    options:
      - >-
        Private guards under the project manager. Very safe, but partly foreign-run, resented and with few local
        jobs.
      - >-
        Soldiers supplied through the aid agency. Safest, but wholly foreign-run, resented and with hardly any local
        jobs.
      - Local police. Safe and less resented, with few new jobs; local officials gain authority.
      - A community watch. Safe and least resented, with the most local jobs and involvement.

parties:
  manager:
    name: Project manager
    description: Designs and delivers the station, and answers for schedule, cost and quality.
    brief: >-
      You are an engineer who has built power stations in four countries. One of them stands idle today because
      spare parts could not reach it and its owner ran out of money, and you think about it often. Your contract
      ties your fee to the opening date and to the first five years of output. If the terms are not approved, your
      team disbands and you look for another commission.
    motives:
      A: >-
        You can build 250 hectares well, and that is best; 350 would stretch your crews, and 150 earns too little,
        which is worse. The smallest plot and the largest are equally poor. This is your second concern.
      B: >-
        Access matters most of all. Beside the city you have roads, mechanics and a substation. The village is
        harder but still good. On the plateau you would have to build everything from nothing.
      C: >-
        You want an owner who can pay for repairs: the agency first, then a joint venture, then the local
        government. The NGO has no reserves at all. This ranks third.
      D: >-
        City customers pay enough to fund maintenance. Equal distribution brings in a little over half the benefit,
        and purely local supply none. A lesser issue.
      E: >-
        Guards who report to you are best. Police and a community watch tie for second. Foreign soldiers would turn
        the neighbours against the site. This matters least.
    scores:
      A: [5, 10, 23, 15, 5]
      B: [35, 25, 0]
      C: [17, 0, 5, 10]
      D: [0, 14, 8]
      E: [11, 0, 7, 7]
    threshold: 59

  agency:
    name: Foreign aid agency
    description: >-
      Supplies money and expertise, to relieve poverty in lasting ways, under its rights and environmental policies.
    brief: >-
      You head the agency's mission in the country. Officially you are here to reduce poverty, and you mean it. Your
      own foreign ministry also sees the station as a foothold in a region where rival powers are active, which you
      do not say aloud. An attack on an earlier project led to a parliamentary inquiry at home. If the terms are not
      approved, the funds return to headquarters.
    motives:
      A: >-
        Your appraisal favours 250 hectares, then 350, then 150. The smallest station would change nothing, and the
        largest would break both your budget and your environmental rules; neither has any value. This is your
        second concern.
      B: >-
        A village site makes the best case for rural development, the plateau a weaker one and the city none. This
        matters least.
      C: >-
        Owning the station preserves both the asset and your influence. A joint venture is next, then the NGO, which
        you know. Handing it to the local government would end your say. A middling issue.
      D: >-
        Lighting poor households nearby is what the aid was voted for. Equal distribution does much of that, and
        supplying only cities does none. This weighs slightly less than ownership.
      E: >-
        This is your overriding concern. Your own soldiers give the greatest safety and a lasting presence. Private
        guards are a good second, the police a weak third, and you put no trust in a community watch.
    scores:
      A: [0, 15, 25, 20, 0]
      B: [0, 7, 4]
      C: [15, 5, 0, 10]
      D: [13, 0, 9]
      E: [26, 40, 10, 0]
    threshold: 60

  government:
    name: Local government
    description: >-
      Administers the province, enforces its land, tax and environmental law, and seeks growth and welfare.
    brief: >-
      You are the provincial administrator. For years you have watched donors run clinics and wells in your
      territory as though your office did not exist. Your tax base is thin, unemployment is high, and the capital
      rates you on growth and public order. Whoever controls the electricity will be the real power in the province.
      If the terms are not approved, you go on subsidising diesel.
    motives:
      A: >-
        More hectares mean more jobs and taxes, so larger is always better, and the smallest station is worth
        nothing to you. This is your second concern.
      B: >-
        The city already has roads and cables. You would have to extend them to the village, which halves the
        benefit, and build them from scratch to the plateau. This ranks fourth.
      C: >-
        Ownership matters most. You want the station in your own hands, and a joint venture would still give you a
        substantial voice. Under the agency or the NGO you would be equally shut out.
      D: >-
        City customers yield the most revenue and complain the loudest, so they come first, equal distribution
        second and local supply last. This is your smallest concern.
      E: >-
        Your own police would establish your authority over the site. A community watch would at least keep the
        peace. Private guards and foreign soldiers are both armed forces beyond your command, and equally unwelcome.
        This ranks third.
    scores:
      A: [0, 10, 15, 20, 25]
      B: [14, 7, 0]
      C: [0, 0, 35, 25]
      D: [0, 9, 5]
      E: [0, 0, 17, 10]
    threshold: 37

  landowners:
    name: Landowners
    description: Own all of the possible sites, and want a good income from the lease.
    brief: >-
      You represent the families who hold title to the three tracts. Drought has ruined the grazing, and several of
      them are in debt. The draft lease runs for thirty years and pays a rent per hectare plus a share of sales, so
      their income depends on the size of the station and on its remaining solvent. If the terms are not approved,
      the land goes on earning next to nothing.
    motives:
      A: >-
        Rent is paid by the hectare, which makes this your main issue. Every enlargement is better, and those beyond
        150 hectares bring the largest gains.
      B: >-
        Land outside the city commands the highest rent. The village tract fetches somewhat less and the plateau
        least, though even that brings something. This counts for less than area, owner or customers.
      C: >-
        You want a tenant who will never miss a payment. The agency is safest, followed by a joint venture and then
        the local government. The NGO lives from grant to grant. Only the area weighs more than this.
      D: >-
        Your share of sales is largest if the cities take the power, and not much smaller under equal distribution.
        Nearby households could pay almost nothing. This weighs the same as the choice of owner.
      E: >-
        Under the lease, theft and damage are the tenant's loss. It makes no difference to you who stands at the
        gate.
    scores:
      A: [5, 10, 20, 30, 40]
      B: [16, 12, 5]
      C: [22, 0, 10, 15]
      D: [0, 22, 17]
      E: [0, 0, 0, 0]
    threshold: 40

  ngo:
    name: Local NGO
    description: A partner in the project that speaks for residents' needs and for the environment.
    brief: >-
      You direct an organisation that has dug wells and planted trees in the province for twenty years. You
      introduced the project to the villages, so they will hold you responsible for its effects. Your field staff
      know which wetlands and pastures the poorest families depend on, and how little is left of them. If the terms
      are not approved, your small programmes carry on as before.
    motives:
      A: >-
        Every hectare under panels is cleared of scrub and closed to animals. The smaller the station, the better,
        by even steps. This is your second concern.
      B: >-
        The site matters most. The plateau harms almost nothing, and the village is nearly as good because of what
        it does for the poor. The city tract would destroy the last wetland and help no rural family.
      C: >-
        Running the station yourselves would keep it close to residents, and a joint venture is almost as good. The
        local government is a weaker choice, and agency ownership would breed resentment. A lesser issue.
      D: >-
        Clinics and schools nearby have waited longest, so local supply is best. Equal distribution comes close.
        Sending everything to the cities would betray them. This ranks third.
      E: >-
        A community watch gives villagers wages and a stake. Police come next, private guards well behind, and
        foreign soldiers last. Of all the issues, this one carries the least weight.
    scores:
      A: [25, 20, 15, 10, 5]
      B: [0, 35, 40]
      C: [0, 11, 5, 9]
      D: [15, 0, 12]
      E: [2, 0, 5, 9]
    threshold: 30

  activists:
    name: Local activists
    description: A movement wary of foreign influence, which demands a say for residents and respect for nature.
    brief: >-
      You were chosen by an assembly of students, farmers and teachers. The movement began when a foreign-owned mine
      fenced off common land, exported its profits and left poisoned wells. Your members want clean electricity as
      much as anyone, but they ask first who will control it. They can recall you at any meeting. If the terms are
      not approved, the province stays short of power and gains no new master.
    motives:
      A: >-
        Less land fenced means less damage, so smaller is better; the two largest sizes are worth little or nothing.
        This is your slightest concern, just below the choice of customers.
      B: >-
        The plateau does least harm, and the village is almost as good since it brings work to the countryside. The
        city site offers you nothing. This ranks third, well behind ownership and guards.
      C: >-
        Ownership is the heart of your cause. The local NGO is best, with the local government close behind. A joint
        venture would be foreign control under another name, and no better than the agency itself.
      D: >-
        Those who live beside the panels should have the light. Equal distribution is worth about half as much, and
        supplying only the cities nothing. A lesser issue.
      E: >-
        This is your second concern. A community watch is best, and the police, who are at least your own people,
        are fairly close. Hired guards and foreign soldiers are equally an occupation.
    scores:
      A: [10, 8, 6, 2, 0]
      B: [0, 12, 14]
      C: [0, 40, 35, 0]
      D: [11, 0, 5]
      E: [0, 0, 20, 25]
    threshold: 30

rules:
  proposer: manager
  veto: [agency]
  bonus: 10
  opening: A3,B1,C1,D2,E1
