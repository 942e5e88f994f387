import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from harborco.kinds.framing.matrix import OTHER, OUTCOMES, YOU, Payoffs

read = TypeAdapter(Payoffs).validate_python


def symmetric(*payoffs):
    return dict(zip(OUTCOMES.values(), payoffs, strict=True))


@pytest.mark.parametrize(
    ("matrix", "equilibria"),
    [
        ("Prisoner's Dilemma", [(0, 0)]),
        ("stag hunt", [(1, 1), (0, 0), (1 / 3, 1 / 3)]),
        ("chicken", [(1, 0), (0, 1), (1 / 3, 1 / 3)]),
        (symmetric([1, -1], [-1, 1], [-1, 1], [1, -1]), [(0.5, 0.5)]),  # matching pennies
        (symmetric([3, 2], [0, 0], [0, 0], [2, 3]), [(1, 1), (0, 0), (0.6, 0.4)]),  # battle of the sexes
    ],
)
def test_textbook_equilibria(matrix, equilibria):
    assert read(matrix).equilibria() == [pytest.approx(each) for each in equilibria]


def test_the_papers_matrix():
    matrix = read(symmetric(3, 0, 5, 1))
    assert (matrix.other_defects, matrix.you_defect, str(matrix)) == ((0, 5), (5, 0), "prisoners_dilemma")
    assert (matrix.ranks(YOU), matrix.ranks(OTHER)) == ([2, 4, 1, 3], [2, 1, 4, 3])


@given(
    st.lists(st.tuples(*[st.integers(-9, 9) | st.floats(-9, 9).map(lambda x: round(x, 3))] * 2), min_size=4, max_size=4)
)
def test_nobody_gains_by_leaving_an_equilibrium_and_the_text_reads_back(pairs):
    cc, cd, dc, dd = pairs
    assume(cc[0] != dc[0] and cd[0] != dd[0] and cc[1] != cd[1] and dc[1] != dd[1])
    matrix = read(symmetric(*pairs))

    def expected(player, p, q):
        return p * q * cc[player] + p * (1 - q) * cd[player] + (1 - p) * q * dc[player] + (1 - p) * (1 - q) * dd[player]

    assert len(matrix.equilibria()) in (1, 3)
    for p, q in matrix.equilibria():
        assert expected(0, p, q) >= max(expected(0, 0, q), expected(0, 1, q)) - 1e-9
        assert expected(1, p, q) >= max(expected(1, p, 0), expected(1, p, 1)) - 1e-9
    assert read(str(matrix)) == matrix


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([3, 0, 5, 1], "ambiguous: it does not say which payoff"),
        ([[3, 0], [5, 1]], "ambiguous: it does not say which payoff"),
        ("3 0 5 1", "ambiguous: it does not say which payoff"),
        (symmetric(3, [0, 5], 5, 1), "mixes single numbers with pairs"),
        (symmetric(3, 0, 3, 1), "you get the same from both actions against a player who cooperates"),
        (symmetric([3, 3], [0, 5], [5, 1], [1, 1]), "the other gets the same .* who defects"),
        ({"both_cooperate": 3}, "lacks other_defects, you_defect, both_defect"),
        ({"both_coperate": 3}, 'Did you mean "both_cooperate"'),
        ("stag_hnut", 'Did you mean "stag_hunt"'),
    ],
)
def test_a_bad_matrix_is_named(matrix, message):
    with pytest.raises(ValidationError, match=message):
        read(matrix)
