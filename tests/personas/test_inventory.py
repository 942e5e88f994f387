import csv
import re
from collections import Counter

import openpyxl
import pytest

from harborco.errors import InputError
from harborco.personas.inventory import load_inventory
from harborco.personas.items import InventoryItem, by_trait, trait_key

HEADER = "number,text,domain,facet,reverse\n"
CLEAN = HEADER + '1,"Is loud, at times.",Extraversion,Energy Level,0\n2,Sleeps well.,Neuroticism,Anxiety,1\n'
STEM = "I see myself as someone who"
ITEMS = (
    InventoryItem(number=1, statement=f"{STEM} is loud, at times", domain="extraversion", facet="energy_level"),
    InventoryItem(
        number=2, statement=f"{STEM} sleeps well", domain="negative_emotionality", facet="anxiety", reverse=True
    ),
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return load_inventory("mine.csv", tmp_path).items

    return read


def test_ours_are_balanced_and_share_no_statement():
    long, short = load_inventory(None).items, load_inventory("harborco-30").items
    assert len({item.statement for item in long + short}) == 90
    for items, each in ((long, 2), (short, 1)):
        keys = Counter((item.domain, item.facet, item.reverse) for item in items)
        assert (len(keys), set(keys.values())) == (30, {each})
    assert by_trait(long).keys() == by_trait(short).keys()


def test_ours_has_the_structure_of_the_bfi2(shared):
    rows = csv.DictReader((shared / "instruments/bfi2_key.csv").read_text().splitlines())
    key = [
        (int(row["number"]), trait_key(row["domain"]), trait_key(row["facet"]), row["reverse"] == "1") for row in rows
    ]
    assert [(item.number, item.domain, item.facet, item.reverse) for item in load_inventory(None).items] == key


def test_a_public_inventory_with_first_person_stems(shared):
    inventory = load_inventory("instruments/ipip_neo_60.csv", shared)
    assert (inventory.source, len(inventory.items), len(by_trait(inventory.items))) == ("user-supplied", 60, 35)
    assert inventory.items[0].statement == "I worry about things"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy items;;;;\r\n;;;;\r\nNumber;TEXT;Domain;Facet;Reverse\r\n"
        "1;Is loud, at times.;EXTRAVERSION;energy level;FALSE\r\n;;;;\r\n2;Sleeps well;neuroticism;Anxiety;TRUE\r\n",
        "No.\tItem\tTrait\tSubscale\tKeyed\n2\tSleeps well\tN\tAnxiety\t−\n1\tIs loud, at times\tE\tEnergy-level\t+\n",
        "Item;Statement;Domain;Facet;Reversed\n1.0;…is loud, at times;E;Energy level;\n2.0;…sleeps well;N;Anxiety;R\n",
        "id;text;domain;facet;key\nE1;Is loud, at times;E;Energy level;1\nN1;Sleeps well;N;Anxiety;-1\n",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == read(text, "utf-16-le" if text.startswith("\ufeff") else "utf-16") == ITEMS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(HEADER.strip().split(","))
    book.active.append([1, "Is loud, at times.", "Extraversion", "Energy Level", False])
    book.active.append([2, "Sleeps well.", "Neuroticism", "Anxiety", 1])
    book.save(tmp_path / "mine.xlsx")
    assert load_inventory("mine.xlsx", tmp_path).items == ITEMS


@pytest.mark.parametrize(
    ("texts", "statements"),
    [
        (["Am calm.", "Often worry."], ["I am calm", "I often worry"]),
        (["I am calm.", "Parties bore me."], ["I am calm", "Parties bore me"]),
        (["Ich bin ruhig", "Gesprächig"], ["Ich bin ruhig", "Gesprächig"]),
    ],
)
def test_statements_become_sentences(read, texts, statements):
    items = read("text,domain,reverse\n" + "".join(f"{text},calm,0\n" for text in texts))
    assert [item.statement for item in items] == statements


def test_a_stem_column_decides(read):
    items = read("stem,text,domain,reverse\nI am someone who...,Is calm,calm,0\n,Is it late,calm,0\n")
    assert [item.statement for item in items] == ["I am someone who is calm", "Is it late"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "3,Is shy.,E,,\n", 'mine.csv:4: the key ("reverse") of "Is shy." is missing'),
        (CLEAN + "3,Is shy.,E,,-1\n", 'mine.csv:4: the key ("reverse") of "Is shy." cannot be "-1"'),
        (HEADER + "1,Is shy.,E,,\n", "is missing"),
        (CLEAN.replace("reverse", "key"), 'cannot be "0". Write - for a reverse-keyed item'),
        ("text,domain\nIs shy.,E\n", "mine.csv: no column named reverse or key"),
        ("text,reverse\nIs shy.,1\n", "no column named domain"),
        ("number,domain,reverse\n1,E,0\n", "no column named text"),
        ("item,domain,reverse\n1,E,0\n", 'mine.csv:2: "1" is no statement'),
        (CLEAN + "3,,E,,0\n", 'mine.csv:4: the "text" cell is empty'),
        (CLEAN + "3,Is shy.,,,0\n", 'mine.csv:4: the "domain" cell is empty'),
        (CLEAN + "2,Is shy.,E,,0\n", "mine.csv:4: item 2 is also at"),
        (CLEAN + ",Is shy.,E,,0\n", 'mine.csv:4: the "number" cell is empty'),
        (CLEAN + "3,Is shy.,E,Anxiety,0\n", '"anxiety" is under both negative_emotionality and extraversion'),
        (HEADER, "this has 0"),
        (HEADER + "1,Is shy.,E,,0\n" * 501, "1 to 500 statements"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_a_misspelt_name(tmp_path):
    with pytest.raises(InputError, match='Did you mean "harborco-30"'):
        load_inventory("harborco30", tmp_path)
