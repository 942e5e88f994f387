import csv

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harborco.errors import InputError
from harborco.games.loading import load_game
from tests.games.small_games import make_game, numbers_of

CLEAN = """\
Issue,Option,Käufer,卖方,Bank
Price,Low,10,0,1
Price,High,0,7.5,2
Bonus,None,4,-2,0
Bonus,Small,2,0,0
Bonus,Large,0,3,5
Threshold,,6,5,2
"""
SCORES = [[[10, 0], [4, 2, 0]], [[0, 7.5], [-2, 0, 3]], [[1, 2], [0, 0, 5]]]
NAMED = {
    "clean": CLEAN,
    "european": CLEAN.replace(",", ";").replace("7.5", "7,5").replace("-2", "−2"),
    "untidy": "Scores for Tuesday\n\n"
    + CLEAN.replace(",", " , ").replace("Threshold", "BATNA").replace("Issue", "ISSUE").replace("\n", "\r\n,,\r\n")
    + "Source: the course reader\n",
    "indented": "".join(f",,{line}\n" for line in CLEAN.splitlines()),
    "merged cells": CLEAN.replace("Price,High", ",High").replace("Bonus,S", ",S").replace("Bonus,L", ",L"),
    "totals": CLEAN.replace("Threshold", "Total,,14,10.5,7\nThreshold") + "Max,,14,10.5,7\n",
    "labels last": "".join(",".join([*row[2:], row[1], row[0]]) + "\n" for row in csv.reader(CLEAN.splitlines())),
    "subtotals": CLEAN.replace("Bonus,None", ",Max,10,7.5,2\nBonus,None").replace("Thr", ",Total,14,10.5,7\nThr"),
    "threshold first": "Issue,Option,Käufer,卖方,Bank\nMinimum,,6,5,2\n" + "".join(CLEAN.splitlines(True)[1:-1]),
    "extra columns": "Issue,No.,Option,Käufer,卖方,Bank,Total,Notes\n"
    "Price,1,Low,10,0,1,11,see p. 2\n,2,High,0,7.5,2,9.5\n"
    "Bonus,1,None,4,-2,0,2\n,2,Small,2,0,0,2\n,3,Large,0,3,5,8\nThreshold,,,6,5,2,13\n",
    "headings": ",Käufer,卖方,Bank\nPrice\nLow,10,0,1\nHigh,0,7.5,2\nBonus\nNone,4,-2,0\nSmall,2,0,0\nLarge,0,3,5\n"
    "Minimum score,6,5,2\n",
    "coded headings": ",Käufer,卖方,Bank\nIssue A: Price\nA1 Low,10,0,1\nA2 High,0,7.5,2\nIssue B: Bonus\n"
    "b1: None,4,-2,0\n"
    "B3 - Large,0,3,5\nB2. Small,2,0,0\nThreshold,6,5,2\n",
    "sideways": "Scores\nParty,Price: Low,Price: High,Bonus: None,Bonus: Small,Bonus: Large,Threshold\n"
    "Käufer,10,0,4,2,0,6\n卖方,0,7.5,-2,0,3,5\nBank,1,2,0,0,5,2\nSource: the course reader\n",
    "sideways with issues above": "Scores\n,Price,,Bonus,,,\nParty,Low,High,None,Small,Large,Threshold\n"
    "Käufer,10,0,4,2,0,6\n卖方,0,7.5,-2,0,3,5\nBank,1,2,0,0,5,2\n",
    "sideways with a merged threshold": "Party,Price,,Bonus,,,Threshold\n,Low,High,None,Small,Large,\n"
    "Käufer,10,0,4,2,0,6\n卖方,0,7.5,-2,0,3,5\nBank,1,2,0,0,5,2\n",
}
SIDEWAYS = "party,role,threshold,a1,a2,b1,b2,b3\nX,,6,10,0,4,2,0\nY,Proposer,5,0,7.5,-2,0,3\nZ,veto,2,1,2,0,0,5\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    file = tmp_path_factory.mktemp("sheet") / "s.csv"

    def load(text):
        file.write_bytes(text.encode())
        return load_game(file)

    return load


@pytest.mark.parametrize("layout", NAMED)
def test_every_layout_gives_the_same_game(load, layout):
    game = load(NAMED[layout])
    assert numbers_of(game) == numbers_of(make_game(SCORES, [6, 5, 2]))
    assert [party.name for party in game.parties.values()] == ["Käufer", "卖方", "Bank"]
    assert game.issues == load(CLEAN).issues
    assert [(issue.name, issue.options[1]) for issue in game.issues.values()] == [("Price", "High"), ("Bonus", "Small")]


@pytest.mark.parametrize(
    "text",
    [
        SIDEWAYS,
        CLEAN + "Role,,,proposer,veto holder\n",
        CLEAN + "Proposer,,no,YES,\nVeto,,,,x\n",
        CLEAN.replace("卖方,Bank", "卖方 (proposer),Bank (Veto)"),
        CLEAN.replace("Price,Low", "Role,,player,p1,p2\nPrice,Low"),
    ],
)
def test_ways_to_give_roles(load, text):
    assert numbers_of(load(text)) == numbers_of(make_game(SCORES, [6, 5, 2], proposer="p1", veto=["p2"]))


def test_ids_keep_the_letters_of_any_script(load):
    game = load(CLEAN.replace("Käufer,卖方,Bank", "Ka\u0308ufer,किसान,Bank m² & Co"))
    assert list(game.parties) == ["käufer", "किसान", "bank_m_co"]


def test_rules_and_ten_or_more_options(load):
    rows = "".join(f"A{n},{n},{-n}\n" for n in sorted(range(1, 13), key=str))
    game = load(f"Option,X,Y\n{rows}Threshold,1,-9\nBonus,2.5,0\nQuorum,1\nOpening,A10\n")
    assert (game.parties["x"].scores["A"], game.rules.bonus, game.rules.quorum) == (tuple(range(1, 13)), 2.5, 1)
    assert game.opening == (9,)


def test_options_that_are_numbers_or_look_like_settings(load):
    game = load("Issue,Option,X,Y\nSalary,50000,0,2\n,60000,2,0\nTitle,Minimum,0,1\n,Story,1,0\nThreshold,,1,1\n")
    assert [issue.options for issue in game.issues.values()] == [("50000", "60000"), ("Minimum", "Story")]


def test_all_bad_cells_are_named_at_once(load):
    with pytest.raises(InputError) as raised:
        load(CLEAN.replace("10,0,1", "ten,0,").replace("6,5,2", "6,,2"))
    assert [line.split("s.csv")[1] for line in str(raised.value).splitlines()] == [
        ':2: cell C2: a score of "Käufer": "ten" is not a plain number',
        ':7: cell D7: the threshold of "卖方": the cell is empty. Write 0 if it is worth nothing.',
        ':2: cell E2: a score of "Bank": the cell is empty. Write 0 if it is worth nothing.',
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Threshold", "Other"), "no thresholds were found"),
        (CLEAN.replace("6,5,2", ",5,2"), 'cell C7: the threshold of "Käufer"'),
        (CLEAN.replace("6,5,2", "6,5,"), 'cell E7: the threshold of "Bank"'),
        (CLEAN.replace("Small,2,0,0", "Small,,,"), "cell C5: a score"),
        (CLEAN.replace("Bank", "käufer"), "cell E1: two parties are called"),
        (CLEAN.replace("Bank", ""), "cell E1: these scores have no party's name"),
        (CLEAN.replace("Bank", "Total"), "cell E1: this could be a party or a total"),
        (CLEAN.replace("Bank", "Bank,City"), 'cell F2: a score of "City": the cell is empty'),
        (CLEAN.partition("\n")[2], "names were not found"),
        (CLEAN + "Bonsu,,10\n", 'cell A8: "Bonsu" is apart.* Did you mean "Bonus"'),
        (CLEAN + "Threshold,,1,1,1\n", "A7.*A8|A8.*A7"),
        (CLEAN + "Role,,proposer,proposer\n", "cell D1: a second proposer"),
        (CLEAN + "Role,,vetoe\n", 'cell C8: unknown role "vetoe"'),
        (CLEAN + "Quorum,,7\n", "cell C8: the quorum is 7"),
        (CLEAN.replace("Bonus,Large", ",Total"), "cell B6: this could be an option or a total"),
        (CLEAN.replace("10,", '"1,000",'), 'cell C2: .*"1,000" is ambiguous'),
        (NAMED["european"].replace("10;", "1.250;"), 'cell C2: .*"1.250" is ambiguous. Write 1250 or 1,25'),
        (SIDEWAYS.replace("b2", "b4"), "B1, B3, B4 should count from 1"),
        (SIDEWAYS.replace("7.5", "x"), 'cell E3: a score of "Y"'),
        ("Option,X,Y\nLow,1,2\nHigh,2,1\nThreshold,1,1\n", 'cell A2: which issue is "Low" an option of'),
    ],
)
def test_a_message_names_the_cell_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@given(st.sampled_from([*NAMED.values(), SIDEWAYS]), st.data())
def test_a_damaged_sheet_gives_a_game_or_a_message(load, text, data):
    rows = [line.split(",") for line in text.splitlines()]
    for _ in range(data.draw(st.integers(1, 5))):
        row = data.draw(st.sampled_from(rows))
        row[data.draw(st.integers(0, len(row) - 1))] = data.draw(st.sampled_from(["", "1", "A1", "Threshold", "Role"]))
    try:
        game = load("\n".join(map(",".join, rows[: data.draw(st.integers(1, 20))])))
    except InputError as error:
        assert "s.csv" in str(error)
    else:
        assert len(game.parties) >= 2


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "Veto power,,no,yes,no\n",
        CLEAN + "Rolle,,,proposer,\n",
        CLEAN + "Proposer,Bank\n",
        CLEAN + "Quorum,3\n",
        CLEAN + "Note: the bank has a veto.\n",
        "Scores\nQuorum: 3\n" + CLEAN,
        "Scores\nProposer's bonus,10\n" + SIDEWAYS.replace("party,role", "party,brief"),
    ],
)
def test_a_rule_where_it_is_not_read_is_not_dropped(load, text):
    with pytest.raises(InputError, match="is not read as a rule"):
        load(text)


def test_a_remark_may_repeat_a_rule(load):
    assert load(CLEAN + "Veto,,,,x\nNote: the bank has a veto.\n").rules.veto == ("bank",)


def test_a_row_that_was_pasted_twice_is_named(load):
    with pytest.raises(InputError, match='cell B4: the option "High" is given twice'):
        load(CLEAN.replace("Bonus,None", "Price,High,0,7.5,2\nBonus,None"))


def test_an_enormous_sheet_is_refused(load):
    with pytest.raises(InputError, match="limit of 200,000 cells"):
        load(CLEAN + ("1," * 999 + "1\n") * 201)


def test_exports_of_numbers_and_excel(tmp_path, load):
    (tmp_path / "a.txt").write_text(CLEAN.replace(",", "\t"), "utf-16")
    book = openpyxl.Workbook()
    book.active.append(["Scores for Tuesday are on the next sheet"])
    sheet = book.create_sheet()
    for row in [["Table 1"], *csv.reader(CLEAN.splitlines())]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert load_game(tmp_path / "a.txt") == load_game(tmp_path / "a.xlsx") == load(CLEAN)
    sheet.cell(3, 2, 0.1).number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"cell B3: .* percentage"):
        load_game(tmp_path / "a.xlsx")


@pytest.mark.parametrize("row", ["Bonus,,4,3,5", "Bonus,Weight,4,3,5", "Bonus,Target,9,9,9", "Bonus,BATNA,6,5,2"])
def test_other_figures_do_not_become_an_option(load, row):
    with pytest.raises(InputError, match="cell B4: these numbers may not be an option's scores"):
        load(CLEAN.replace("Bonus,None", f"{row}\nBonus,None"))


def test_options_that_look_like_codes_stay_as_they_are(load):
    game = load("Issue,Option,X,Y\nStart,Q2,0,4\n,Q1,3,0\nEnd,Q3,0,1\n,Q4,1,0\nThreshold,,2,2\n")
    assert [issue.options for issue in game.issues.values()] == [("Q2", "Q1"), ("Q3", "Q4")]


@pytest.mark.parametrize(
    ("row", "protocol"),
    [
        ("Protocol,,Alternating offers", "offers"),
        ("PROTOCOL:,,,Formal votes", "votes"),
        ("Negotiation protocol,,voting,voting,voting", "votes"),
        ("Protocol,,Final-proposal", "final_proposal"),
    ],
)
def test_the_protocol_as_people_type_it(load, row, protocol):
    assert load(CLEAN + row).rules.protocol == protocol


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "Proposer veto,,no",
        CLEAN + "Proposer's veto,,FALSE",
        CLEAN + "Proposer has a veto?,,,0",
        CLEAN + "Veto,,no,no,no\nproposer_veto,,N",
        CLEAN + "Role,,Proposer (no veto),,no veto",
        CLEAN + "Role,,proposer without a veto",
        CLEAN.replace("Käufer", "Käufer (proposer; no veto)"),
        "party,threshold,proposer veto,a1,a2\nKäufer,6,no,10,0\nY,5,,0,7\n",
    ],
)
def test_a_proposer_without_a_veto_as_people_type_it(load, text):
    game = load(text)
    assert (game.parties[game.rules.proposer].name, game.public.vetoes) == ("Käufer", ())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Protocol,,auction", r'cell C8: .*cannot be "auction"'),
        ("Protocol,offers", 'Name a row "Protocol"'),
        ("Protocol: votes", 'Name a row "Protocol"'),
        ("Role,,proposer,veto\nThe proposer has no veto", 'Name a row "Proposer veto"'),
        ("Role,,proposer,veto\nProposer veto,no", 'Name a row "Proposer veto"'),
        ("Proposer veto,,perhaps", "yes or no"),
        ("Veto,,yes\nProposer veto,,no", "both a veto and no veto"),
        ("Veto,,no,yes,no", 'cell C8: .*Add a row "Proposer veto"'),
    ],
)
def test_a_protocol_or_proposers_veto_in_doubt_is_refused(load, rows, cause):
    with pytest.raises(InputError, match=cause):
        load(CLEAN + rows)
