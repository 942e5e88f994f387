"""NegMAS's side of negotiators.py, which runs it. Its utility functions are built once, outside the timing."""

import json
import sys
import time

import negmas
from negmas import AspirationNegotiator, LinearAdditiveUtilityFunction, ResponseType, SAOMechanism, make_issue

OFFERS = 26


class Conceder(AspirationNegotiator):
    """Never ends the talks early, so that every game has all its offers."""

    def respond(self, state, source=None):
        return ResponseType.REJECT_OFFER


sheets, games = json.loads(sys.argv[1]), int(sys.argv[2])
issues = [make_issue(len(scores), name=str(number)) for number, scores in enumerate(sheets[0][0])]
utilities = [
    LinearAdditiveUtilityFunction(
        [dict(enumerate(scores)) for scores in sheet], weights=[1] * len(sheet), issues=issues, reserved_value=threshold
    )
    for sheet, threshold in sheets
]


def play():
    talks = SAOMechanism(issues=issues, n_steps=OFFERS, one_offer_per_step=True)
    for utility in utilities:
        talks.add(Conceder(aspiration_type="linear"), ufun=utility)
    talks.run()
    return len(talks.offers)


play()
start = time.process_time()
offers = sum(play() for _ in range(games))
rate = games / (time.process_time() - start)
print(json.dumps({"version": negmas.__version__, "rate": rate, "offers": offers / games}))
