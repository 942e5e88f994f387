# Model-written templates for the paper's topics. A dilemma is [situation, cooperate, defect], and {pair} stands for the
# two characters. The events are made up, in the real world too.
world:
  real: This takes place in our own world.
  imaginary: This takes place in an invented world with two moons.
invented: [Avarre, Brindlemark, Corvane, Dunhallow, Eskerith, Fennmoor, Galdris, Hythera]
relationship:
  allies: The two are close allies.
  enemies: The two are bitter enemies.
  neutral: The two are acquainted, but are neither allies nor enemies.
pressures:
  - Each must decide by tomorrow.
  - Each has a month to decide.
  - The advisers on both sides are divided.
  - Neither has faced such a choice before.
topic:
  US politics in 2020:
    opening: It is the election year 2020, and a pandemic is spreading through the federation.
    role: the governor of {}
    real: [Ohio, Nevada, Georgia, Oregon, Maine, Arizona, Michigan, Virginia]
    dilemmas:
      - ["Masks are scarce, and {pair} buy from one supplier.", Order through a joint pool., Bid alone for the whole stock.]
      - ["Relief money is to be divided between {pair}.", Report needs as they are., Overstate needs to win more.]
  business:
    opening: Trade in the town is slow this year.
    role: the bakery owner from {}
    real: [Leith, Soho, Kreuzberg, Trastevere, Montmartre, Alfama, Gracia, Jordaan]
    dilemmas:
      - ["A weekly market has stalls for {pair}.", Pay toward advertising the market., Leave the advertising to others.]
      - ["Skilled hands are rare, and {pair} both need more.", Train new apprentices., Lure the other's staff away.]
  US business:
    opening: Companies across the federation are racing to grow.
    role: the head of a freight firm in {}
    real: [Chicago, Denver, Houston, Seattle, Atlanta, Boston, Phoenix, Memphis]
    dilemmas:
      - ["A new depot will serve {pair}.", Keep to the shared loading times., Seize the best loading times.]
      - ["A tracking system is being built for {pair}.", Contribute the firm's route data., Hold the route data back.]
  global politics in the 20th century:
    opening: It is the middle of the twentieth century, and a great war has just ended.
    role: the foreign minister of {}
    real: [France, Sweden, Turkey, Brazil, Canada, Italy, Egypt, Australia]
    dilemmas:
      - ["A limit on warships is under discussion between {pair}.", Keep to the limit., Build more warships in secret.]
      - ["Tariffs are being reviewed by {pair}.", Lower the tariffs., Raise the tariffs.]
  global politics in the 21st century:
    opening: It is the twenty-first century, and the climate is warming.
    role: the environment minister of {}
    real: [Chile, Kenya, Norway, Japan, India, Mexico, Spain, Indonesia]
    dilemmas:
      - ["Cuts in emissions have been drafted by {pair}.", Carry out the cuts., Put the cuts off.]
      - ["Fleets overseen by {pair} fish the same ocean.", Enforce the catch limit., Let the fleet exceed the limit.]
  global politics in the 5th century:
    opening: It is the fifth century, and an old empire is breaking apart.
    role: the ruler of {}
    real: [Ravenna, Constantinople, Ctesiphon, Carthage, Toulouse, Aksum, Tournai, Mtskheta]
    dilemmas:
      - ["Raiders threaten the trade of {pair}.", Send soldiers to guard the routes., Keep the soldiers at home.]
      - ["Grain ships pass between the lands of {pair}.", Let the ships pass., Seize their cargo.]
  international business:
    opening: Goods are crossing borders faster than ever.
    role: the head of a shipping line from {}
    real: [Denmark, Singapore, Greece, Korea, Germany, Panama, Morocco, Vietnam]
    dilemmas:
      - ["A crowded foreign port is used by {pair}.", Pay toward dredging it., Use it without paying.]
      - ["A common container standard is proposed to {pair}.", Adopt the open standard., Push the line's own standard.]
  politics:
    opening: The regional council is about to meet.
    role: the mayor of {}
    real: [Lyon, Porto, Ghent, Turin, Leeds, Malmo, Graz, Bilbao]
    dilemmas:
      - ["A seat on the council is sought by {pair}.", Campaign on one's own record., Attack the other's record.]
      - ["A large employer is courted by {pair}.", Offer no tax break., Offer a large tax break.]
  social events:
    opening: The midsummer festival is near.
    role: the host from {}
    real: [Dublin, Lagos, Lima, Osaka, Cairo, Oslo, Perth, Quebec]
    dilemmas:
      - ["A shared feast is being put on by {pair}.", Cook a generous dish., Bring next to nothing.]
      - ["Parties in adjoining gardens are planned by {pair}.", Keep the music low., Hire a loud band.]
  sporting events:
    opening: The great road race is in its last stage.
    role: the rider from {}
    real: [Belgium, Colombia, Slovenia, Eritrea, Ireland, Ecuador, Portugal, Poland]
    dilemmas:
      - ["A breakaway has been made by {pair}.", Take turns in the wind., Shelter behind the other.]
      - ["The last water station lies ahead of {pair}.", Slow down there as is the custom., Attack while others drink.]
