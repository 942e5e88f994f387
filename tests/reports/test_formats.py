from math import inf, nan

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.analysis.statistics import Comparison
from harborco.reports import formats as f


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (f.number(-1234.56), "−1,234.6"),
        (f.number(-0.01, signed=True), "0.0"),
        (f.number(inf), "∞"),
        (f.number(pd.NA), "–"),
        (f.percent(299 / 300), ">99%"),
        (f.percent(1 / 300), "<1%"),
        (f.percent(1), "100%"),
        (f.percent(1 / 8), "13%"),
        (f.percent(0.285), "29%"),
        (f.rate(0.9, 0.786, 0.957), "90% [79, 96]"),
        (f.rate(nan, nan, nan), "–"),
        (f.interval(3, nan, nan), "3.0"),
        (f.points(0.14, -0.03, 0.26), "+14 [−3, 26]"),
        (f.p_value(1), "1.000"),
        (f.p_clause(0.0002), "p < .001"),
        (f.comparison("F", Comparison(3.3, 0.0427, (2, 70))), "F(2, 70) = 3.30, p = .043"),
        (f.listing("abc"), "a, b and c"),
        (f.count(1, "trial") + f.count(3300, "trial"), "1 trial3,300 trials"),
        (f.dollars(0.0031), "$0.0031"),
    ],
)
def test_formats(shown, expected):
    assert shown == expected


@given(st.floats(0.04, 0.06))
def test_a_p_value_never_rounds_across_the_level(p):
    assert (float(f.p_value(p)) < 0.05) == (p < 0.05)
