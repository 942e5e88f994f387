# Two campers divide three packages each of food, water and firewood. A package is worth 5, 4 or 3 points by the camper's
# own priorities, which are drawn for each trial, and no deal pays 5. These are the rules of the CaSiNo corpus (Chawla
# et al. 2021). The story, briefs and motives are model-written for this project.
title: Supplies at the campsite
story: >-
  Two groups have pitched their tents side by side at a lakeside campsite, a long drive from the nearest shop. Each has
  brought enough to get by for the weekend. The warden has now come round with what a school party left behind: three
  packages of food, three of water and three of firewood.


  The warden will leave all nine packages if the two neighbours can say how they are to be divided. If they cannot, the
  packages go back on the truck, and each group gets only a small parcel for its trouble. One camper speaks for each
  group. Packages cannot be opened or halved.

issues:
  A:
    name: Food
    description: Each package holds bread, tins and fruit for one good meal.
    split: {total: 3, unit: packages}
  B:
    name: Water
    description: Each package is a sealed can of drinking water.
    split: {total: 3, unit: packages}
  C:
    name: Firewood
    description: Each package is a bundle of dry logs, enough for one evening.
    split: {total: 3, unit: packages}

parties:
  first:
    name: Green Tent
    description: Speaks for the group in the green tent, by the shore.
    brief: >-
      You are camping with your family, and know better than anyone what you packed and what you forgot. The other
      camper knows nothing of that, and you know nothing of their needs.
    motives:
      A:
        5: The cool box was left open in the car, and most of what you brought has spoilt.
        4: You have meals for the weekend, but the children have been hungrier than you planned for.
        3: You packed plenty to eat, and would take more only to save cooking.
      B:
        5: One of your two cans leaked on the way, and the lake is not fit to drink.
        4: You have enough to drink, though not for washing up after a hot day's walk.
        3: You have a good filter, so water costs you only a walk to the stream.
      C:
        5: Your mother feels the cold badly, and the forecast is for frost.
        4: You would like a fire each evening, and have wood for only one.
        3: You cook on a gas stove, and the sleeping bags are warm.
    scores: {A: 5, B: 4, C: 3}
    threshold: 5
  second:
    name: Orange Tent
    description: Speaks for the group in the orange tent, under the pines.
    brief: >-
      You are camping with three friends, who have sent you to speak for them. The other camper does not know what your
      group is short of, and you do not know what theirs is.
    motives:
      A:
        5: Two more friends are arriving tomorrow, and nobody shopped for them.
        4: You were counting on catching fish, and have had little luck so far.
        3: One of you is a keen cook, and has brought far too much.
      B:
        5: You are climbing the ridge tomorrow, where there is no spring, and must carry all that you drink.
        4: The dog that came along drinks more than anyone expected.
        3: You filled every bottle at the last village.
      C:
        5: Your stove has broken, so that every meal must be cooked over a fire.
        4: Last night's rain soaked half of the wood that you had gathered.
        3: You have a saw, and fallen branches lie all round your pitch.
    scores: {A: 3, B: 4, C: 5}
    threshold: 5

rules:
  proposer: first
  protocol: offers

draws:
  parties.first.scores: {shuffle: [A, B, C], told: range}
  parties.second.scores: {shuffle: [A, B, C], told: range}
