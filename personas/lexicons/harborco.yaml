# Model-written word lists for Harborco. They are not LIWC, are not taken from it, and are not validated.
# `*` ends a stem, and `_` joins the words of a phrase. A category also has the words of those that it `includes`.
social:
  includes: [affiliation, first_person_plural, second_person, third_person_singular, third_person_plural]
  words: >
    advice advis* announc* answer answered answering answers anybody anyone apolog* argu* ask asked asking asks
    audience* boss bosses brother* call called calling calls chat chats chatting child children citizen* client*
    communicat* complain* consult* conversation* counterpart* daughter* debat* dialog* discuss* employee* everybody
    everyone explain* families family father* feedback folks gave give given gives giving greet* guest* hear heard
    hearing hears hello husband* inform informed informing invit* listen* man meet meeting* meets member* men mention*
    met mother* negotiat* nobody offer offered offering offers others parent* participant* parties party people
    people's person person's persons persuad* please promis* public relationship* replied replies reply representative*
    request* resident* respond* said say saying says sister* social* societ* somebody someone son sons speak* spoke
    spoken stakeholder* talk* tell telling tells thank* told visitor* wife woman women worker*
cognitive:
  includes: [insight, tentative, discrepancy, differentiation]
  words: >
    absolutely accordingly all always based basis because caus* certain certainly clear clearly consequen* definite*
    effect effects ensur* essential* every evident* exactly fact facts hence how impact* implie* imply inevitab* necessar*
    never obvious* outcome* precisely purpose* result resulted resulting results since sure surely therefore thus
    undoubtedly why
insight:
  words: >
    acknowledg* analy* assess* aware* belief* believ* comprehen* conclud* conclusion* consider
    consideration* considered considering considers decid* decision* deduc* determin* discover* evaluat* examin*
    feel feeling* feels felt figure_out find finding* finds found grasp* idea ideas identif* infer inference* inferred
    insight* interpret* knew know knowing knowledge known knows learn* logic* mean meaning* means meant mindful notic*
    observ* perceiv* perspective* ponder* prefer preference* preferred preferring prefers question* rational* realise*
    realiz* reason reasoned reasoning reasons recall* recognis* recogniz* reconsider* reflect* remember* sense solution* solv*
    think* thought* understand* understood
tentative:
  words: >
    almost ambigu* any anything apparently appear appeared appears approximate* arguably assum* barely chance chances
    conceivabl* depend depended depending depends doubt doubted doubtful doubts fairly guess* hesita* hope hoped hopefully
    hopes hoping hypothe* if likelihood likely may maybe might mostly nearly occasional* or perhaps possib*
    potential* presum* probab* provisional* quite roughly seem* some somehow something sometimes somewhat sort_of
    suppos* tentative* tried tries try trying uncertain* unclear undecided unknown unlikely unsure vague* wonder
    wondered wondering wonders
discrepancy:
  words: >
    aspir* could could've couldn't desir* expect* hope hoped hopefully hopes hoping i'd ideal ideally if inadequa*
    insufficient* lack lacked lacking lacks mistak* must mustn't need needed needing needn't needs ought prefer
    preferabl* preference* preferred preferring prefers problem* rather regret* should should've shouldn't shortfall*
    they'd want wanted wanting wants we'd wish* would would've wouldn't yearn* you'd
differentiation:
  includes: [exclusive]
  words: >
    against alternativ* aren't can't cannot contrar* contrast* conversely despite didn't differ* distinct* distinguish*
    doesn't don't else hasn't haven't if isn't opposite other others separat* split* than unlike wasn't weren't whether won't
exclusive:
  words: >
    although apart_from aside_from besides but either except excepting exception* exclud* exclusion* exclusive* however
    instead neither nevertheless nonetheless nor not or otherwise rather though unless versus vs whereas without yet
drives:
  includes: [affiliation, power]
  words: >
    accomplish* achiev* advantag* aim aimed aiming aims ambitio* attain* avoid* benefi* best better bonus* caution*
    cautious* challeng* danger* earn earned earning* earns effort* excel excelled excellence fail* gain gained gaining
    gains goal* hazard* improv* incentiv* lose loses losing loss losses maximis* maximiz* opportunit* prevent* prize*
    profit* progress* protect* reward* risk* safe safeguard* safely safer safety secur* striv* succeed* success* threat*
    win winner* winning wins won
affiliation:
  includes: [first_person_plural]
  words: >
    alliance* allied allies ally belong* bond bonds coalition* collaborat* colleague* collective* common_ground communities
    community companion* consensus cooperat* co_operat* each_other families family fellow* friend* harmon* help helped
    helpful helping helps inclusiv* join joined joining joins joint jointly love loved loves loving loyal* mutual*
    neighbo* one_another partner* rapport relationship* share shared sharing solidarity team* together unite united
    uniting unity welcom*
power:
  words: >
    allow* approv* assert* authorit* boss bosses chief* command* compel* comply conced* concession* control* defeat* defend*
    defy demand* dictat* domina* enforc* fight* forbid* force forced forceful* forces forcing fought govern* influen*
    insist* lead leader* leading leads led leverag* manage managed management manager* manages managing mandat* obey*
    oppose* opposing opposition overrul* permission* permit* power* pressur* punish* refus* reject* rule ruled rules ruling
    status strength* strong* submit* superior* surrender* ultimatum* veto* weak*
personal_pronouns:
  includes: [first_person_singular, first_person_plural, second_person, third_person_singular, third_person_plural]
first_person_singular:
  words: i i'd i'll i'm i've me mine my myself
first_person_plural:
  words: let's our ours ourselves us we we'd we'll we're we've
second_person:
  words: y'all you you'd you'll you're you've your yours yourself yourselves
third_person_singular:
  words: he he'd he'll he's her hers herself him himself his she she'd she'll she's
third_person_plural:
  words: their theirs them themselves they they'd they'll they're they've
informal:
  words: >
    ah aha ain't alright anyhow anyway anyways awesome btw bummer cool crap crappy damn* darn dude* dunno eh folks gee
    gimme gonna gosh gotta guys haha* heck hell hey hi hm hmm* huh kinda lemme lol meh nah nope oh ok okay omg oops
    ouch phew sorta stuff thx ugh uh um umm wanna whoa wow y'all yay yeah yep yikes yup
affect:
  includes: [positive_emotion, negative_emotion]
  words: astonish* emotion* feelings mood moods moody overwhelm* startl* stunned surpris*
positive_emotion:
  words: >
    admir* adore* affection* amaz* amus* appreciat* awesome beautiful* bless* calm calmer calmly care cared cares caring
    celebrat* cheer cheered cheerful* cheering cheers cherish* comfort comfortable comforted comforting compassion*
    confidence confident confidently contented delight* eager* ecsta* elat* encourag* enjoy* enthusias* excellent excit*
    fantastic fond fondly fondness fortunate* fun generous* gentle glad* good grateful* gratitude great happi* happy
    heartwarming hope hoped hopeful* hopes hoping inspir* joy joyful* joyous* joys kindly kindness laugh* love loved
    lovely loves loving lucky nice nicely optimis* peaceful* pleasant* pleased pleasing pleasur* pride proud* reassur*
    relax* relief relieved satisfaction satisfied satisfying smil* sweet terrific thank* thrill* trust trusted trusting
    warm warmly warmth wonderful*
negative_emotion:
  words: >
    afraid agitat* agony alarmed alarming anger* angr* anguish* annoy* anxi* ashamed awful* bad badly betray* bitter*
    cried cries cry crying depress* despair* desperat* devastat* disappoint* discomfort* discourag* disgust* dishearten*
    dislik* dismay* dissatisf* distraught distress* dread* embarrass* envious envy exasperat* fear feared fearful* fearing
    fears fright* frustrat* furious* fury gloom* grief griev* guilt* hate hated hateful hates hating hatred heartbr*
    helpless* hopeless* horribl* horrif* horror* hostil* humiliat* hurt* insecur* irritat* jealous* loneli* lonely mad
    miser* mourn* nervous* offended outrag* pain pained painful* pains panic* rage regret* resent* sad sadden* sadder
    sadly sadness scare scared scary shame* sorrow* sorry stress stressed stressful suffer* tense terribl* terrified
    terrifying terror trouble* uncomfortabl* unease uneasy unfair* unfortunate* unhapp* unpleasant* upset* worried worries
    worry* worse worst worthless*
