"""Tables as teachers have them. Each kind of catch is tried beside the ordinary tables that resemble it."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from excelnn.errors import ExcelnnError
from excelnn.lesson import Category, Unit
from tests.sources.tools import found, lesson_for_data, remarks, table

TABLES = Path(__file__).parent / "tables"
SEEDS = range(25)


@pytest.fixture
def csv(tmp_path):
    return lambda header, rows, separator=",": table(tmp_path / "t.csv", header, rows, separator)


def said(samples, key):
    return ", ".join(map(str, remarks(samples).get(key, {}).values()))


@pytest.mark.parametrize(
    ("name", "rows", "inputs", "target", "classes"),
    [
        ("case-classes.csv", 80, "h, w", "genotype", 4),
        ("case-input.csv", 90, "genotype, water", "height", 0),
        ("classes-from-one.csv", 90, "a, b", "class", 3),
        ("count-line.csv", 21, "A, B, C, D", "E", 3),
        ("dollars.csv", 200, "sqft, bedrooms, age, district", "price", 0),
        ("dot-thousands.csv", 60, "Fläche, Zimmer", "Miete", 0),
        ("double-tab.txt", 20, "A, B", "C", 2),
        ("fifteen-classes.csv", 450, "a, b", "class", 15),
        ("headerless-id.csv", 30, "B, C", "D", 2),
        ("id-column.csv", 90, "a, b", "kind", 3),
        ("id-repeated.csv", 90, "a, b", "kind", 3),
        ("label-first-26.csv", 156, "p, q", "letter", 26),
        ("label-second.csv", 30, "width, height", "verdict", 2),
        ("mixed-code.csv", 20, "won, size", "cost", 0),
        ("one-percent.csv", 1000, "a, b", "fraud", 2),
        ("spaces-then-tab.data", 20, "A, B", "C", 0),
        ("total-french.csv", 40, "ads, staff", "sales", 0),
        ("total-then-max.csv", 40, "ads, staff", "sales", 0),
        ("type-rows-numeric.tab", 20, "width, height", "kind", 2),
        ("type-rows.tab", 20, "colour, size", "ripe", 2),
        ("unknown-in-target.csv", 193, "a, b", "age", 0),
    ],
)
def test_what_is_read_from_each_kind_of_file(name, rows, inputs, target, classes):
    data = lesson_for_data(TABLES / name).data
    assert (said(data, "inputs"), said(data, "target_guessed")) == (inputs, target)
    assert (len(data.samples) + len(data.held_out), len(data.classes)) == (rows, classes)


def test_the_data_keeps_its_own_words():
    assert lesson_for_data(TABLES / "classes-from-one.csv").data.classes == ("1", "2", "3")
    assert found(TABLES / "case-input.csv").categories == (Category("genotype", ("AA", "Aa", "aa"), 0),)
    assert said(lesson_for_data(TABLES / "case-classes.csv").data, "kept_apart") == "YYRR / YyRr / yyrr"
    assert found(TABLES / "dot-thousands.csv").answers.values[0] == 1122
    dollars = found(TABLES / "dollars.csv").answers
    assert (dollars.values[0], dollars.units) == (254_000, (Unit("$"),))
    assert said(found(TABLES / "mixed-code.csv", target="won"), "columns_left_out") == "code"


@pytest.mark.parametrize(
    ("written", "first", "unit"),
    [
        ("{} kg", 20, Unit("", " kg")),
        ("{}%", 20, Unit("", "%")),
        ("-R$ {}", -20, Unit("R$ ")),
        ("{},5 €", 20.5, Unit("", " €")),
    ],
)
def test_a_target_stays_in_its_unit(csv, written, first, unit):
    data = lesson_for_data(csv("a;b", [[n * n, written.format(20 + n)] for n in range(9)], ";")).data
    assert (data.units, data.samples.y[data.samples.x.argmin(), 0]) == ((unit,), first)


@pytest.mark.parametrize(
    ("number_format", "units"),
    [
        ('"$"#,##0_);[Red]("$"#,##0)', (Unit("$"),)),
        ("#,##0.00\\ [$€-407]", (Unit("", " €"),)),
        ("General", ()),
        ("0.00E+00", ()),
    ],
)
def test_a_workbook_gives_the_unit_by_its_format(tmp_path, number_format, units):
    book = openpyxl.Workbook()
    for number, price in enumerate([1.122, 998, 1.5e3, 1.25], 1):
        book.active.append([number * number, price])
        book.active.cell(number, 2).number_format = number_format
    book.save(tmp_path / "t.xlsx")
    answers = found(tmp_path / "t.xlsx").answers
    assert (answers.values, answers.units) == ([1.122, 998, 1500, 1.25], units)


@pytest.mark.parametrize(
    ("separator", "cells", "beside", "first"),
    [
        (";", "1.122 998 1.556", "7", 1122),
        ("\t", "1.122 998 1.556", "7", 1122),
        (",", '"1,122" 998 "1,556"', "7", 1122),
        (";", "1.122 3 1.556", "7,5", 1122),
        (";", "1.122 1.200.000 1.556", "7", 1122),
        (";", "254.000 455.800 363.600 612.900 108.600", "7", 254_000),
        (",", '"£1,122" "£2,556"', "7", 1122),
        (",", "1.122 998 1.556", "7.5", 1.122),
        (",", "1.122 2 1.556", "7", 1.122),
        (",", "1.500 2.250 3.750 1.250 2.500", "7", 1.5),
        (",", "$3.459 $3.559", "7", 3.459),
        (";", "1.122 0.998 1.556", "7", 1.122),
        (";", "1,122 0,998 1,556", "7", 1.122),
        (";", "1.122 2.556", "7", None),
        (";", "1,659€ 1,759€", "7", None),
        (",", '"1,122" "2,556"', "7", None),
    ],
)
def test_thousands_or_decimals(csv, separator, cells, beside, first):
    path = csv(
        separator.join("abc"), [[cell, beside, n % 2] for n, cell in enumerate(cells.split())], separator
    )
    if first:
        assert found(path).x[0, 0] == first
    else:
        with pytest.raises(ExcelnnError, match=r"Cell A2 \(a\) .*--decimal"):
            found(path)
        assert found(path, decimal=".").x[0, 0] / found(path, decimal=",").x[0, 0] in (
            pytest.approx(1e3),
            pytest.approx(1e-3),
        )


def test_a_decimal_mark_that_is_none_is_refused():
    with pytest.raises(ExcelnnError, match=r'--decimal.* is "comma"'):
        lesson_for_data(TABLES / "dollars.csv", decimal="comma")


def codes(random, count):
    return random.choice(np.arange(1_000_000, 1_090_000), count, replace=False)


# Each is a header and a maker of the first column, in a table that is sorted by class.
IDENTIFIERS = [
    ("", lambda random, n: np.arange(n)),
    ("", lambda random, n: random.integers(60_000, 1_400_000, n)),
    ("Matricule", lambda random, n: 2001 + np.arange(n)),
    ("Kennung", lambda random, n: 101 + np.arange(n)),
    ("Zeile", lambda random, n: np.sort(random.choice(n + n // 4, n, replace=False))),
    ("rang", lambda random, n: random.permutation(n) + 1),
    ("dossier", lambda random, n: np.sort(codes(random, n))),
    ("code", lambda random, n: [f"{number:06}" for number in random.choice(90_000, n, replace=False)]),
    ("PassengerId", codes),
    ("subject_id", lambda random, n: np.arange(n) // (1 + (n > 50))),
]
MEASUREMENTS = [
    ("mass", lambda random, n: np.sort(random.integers(2700, 6300, n))),
    ("height", lambda random, n: np.sort(random.normal(170, 10, n).round())),
    ("score", lambda random, n: np.sort(random.integers(0, 100, n))),
    ("price", lambda random, n: np.sort(random.integers(100_000, 999_999, n))),
    ("", lambda random, n: 100 * random.integers(1_000, 9_999, n)),
    ("population", lambda random, n: random.integers(1_000_000, 9_999_999, n)),
    ("pressure", lambda random, n: np.sort(random.integers(99_000, 103_000, n))),
    ("year", lambda random, n: 1900 + np.arange(n)),
    ("built", lambda random, n: np.sort(random.integers(1900, 2020, n))),
    ("temperature", lambda random, n: 15 + np.arange(n)),
    ("hours", lambda random, n: 1 + np.arange(n)),
    ("body mass index", lambda random, n: random.integers(17, 40, n)),
    ("humid", lambda random, n: random.integers(0, 1000, n)),
]


@pytest.mark.parametrize(("header", "make"), IDENTIFIERS + MEASUREMENTS)
def test_identifiers_are_left_out_and_measurements_are_not(csv, header, make):
    widths = Counter()
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        count = random.integers(30, 120)
        rows = zip(
            make(random, count),
            random.normal(size=count).round(2),
            np.sort(random.choice(["x", "y"], count)),
            strict=True,
        )
        widths[found(csv(header and f"{header},a,kind", rows)).x.shape[1]] += 1
    assert widths == {1 if (header, make) in IDENTIFIERS else 2: len(SEEDS)}


def test_years_that_count_up_are_an_input_of_a_trend(csv):
    rows = [[1990 + n, n * 7 % 5, 3.5 * n] for n in range(30)]
    assert said(found(csv("Saison,a,sales", rows)), "inputs") == "Saison, a"


def named(rows):
    return [[f"shop {number}", *row] for number, row in enumerate(rows.tolist())]


def grouped(rows):
    groups = np.array_split(rows, 3)
    parts = [
        [*([f"g{n}", *row] for row in group.tolist()), [f"g{n} Ergebnis", *group.sum(0)]]
        for n, group in enumerate(groups)
    ]
    return [*(row for part in parts for row in part), ["Alles", *rows.sum(0)]]


@pytest.mark.parametrize(
    "with_summaries",
    [
        lambda rows: [*named(rows), ["Yhteensä", *rows.sum(0)]],
        lambda rows: [*named(rows), ["", rows[:, 0].sum(), "", rows[:, 2].sum()]],
        lambda rows: [*named(rows), ["Keskiarvo", *rows.mean(0).round(1)]],
        lambda rows: [*named(rows), ["Min", *rows.min(0)], ["Max", *rows.max(0)], ["Σ", *rows.sum(0)]],
        lambda rows: [
            *named(rows),
            ["Итого", *rows.sum(0)],
            ["Ecart", *rows.std(0, ddof=1).round(2)],
            ["Source: a survey", " 2020s"],
        ],
        lambda rows: [["All shops", *rows.sum(0)], *named(rows)],
        grouped,
    ],
)
def test_summary_rows_are_known_by_their_arithmetic(csv, with_summaries):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        rows = random.integers(1, [50, 9, 1000], (random.integers(12, 60), 3))
        assert (
            found(csv("shop,a,b,sales", with_summaries(rows)), target="sales").x[:, -2:].tolist()
            == rows[:, :2].tolist()
        )


def test_a_sample_that_was_added_under_the_total_stays(csv):
    rows = np.random.default_rng(0).integers(1, 99, (20, 3))
    samples = found(csv("shop,a,b,c", [*named(rows), ["Razem", *rows.sum(0)], ["shop 20", 1, 2, 3]]))
    assert (said(samples, "rows_skipped"), samples.x[-1].tolist()) == ("22", [1, 2])


@pytest.mark.parametrize(
    "make",
    [
        lambda random, n: random.integers(0, 2, (n, 3)),
        lambda random, n: random.integers(-1, 2, (n, 4)),
        lambda random, n: random.integers(1, 6, (n, 3)),
        lambda random, n: random.normal(size=(n, 2)).round(1),
        lambda random, n: np.sort(random.integers(0, 30, (n, 3)), 0),
        lambda random, n: random.lognormal(3, 2, (n, 1)).round() * [1, 2, 3],
        lambda random, n: np.repeat(random.integers(1, 99, (n, 3)), 2, 0),
    ],
)
@pytest.mark.parametrize("has_names", [False, True])
def test_no_sample_is_taken_for_a_summary(csv, make, has_names):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        rows = make(random, random.integers(4, 60))
        names = ["".join(random.choice(list("bcdfghjklm"), 6)) for _ in rows]
        header = ",".join(["name", *"wxyz"[: rows.shape[1]]][not has_names :])
        lines = [[name, *row][not has_names :] for name, row in zip(names, rows.tolist(), strict=True)]
        assert len(found(csv(header, lines)).x) == len(rows)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ({"Adelie": 50, "adelie": 1, "Gentoo": 9}, ("Adelie", "Gentoo")),
        ({"female": 30, "female.": 1, "male": 30, "MALE": 2}, ("female", "male")),
        ({"Côte est": 20, "Cote-est": 1, "ouest": 9}, ("Côte est", "ouest")),
        ({"AA": 64, "Aa": 32, "aa": 4}, ("AA", "Aa", "aa")),
        ({"A": 30, "A+": 1, "A-": 1}, ("A", "A+", "A-")),
        ({"type 1": 30, "type 2": 1}, ("type 1", "type 2")),
        ({"0": 30, "1": 10, "3+": 5}, ("0", "1", "3+")),
    ],
)
def test_a_spelling_is_a_slip_only_if_it_is_rare(csv, counts, words):
    cells = list(Counter(counts).elements())
    samples = found(csv("word,label", [[cell, cell] for cell in cells]))
    assert samples.categories[0].words == tuple(sorted(set(samples.answers.values))) == words
    assert ("slips" in remarks(samples)) == (len(words) < len(counts))


@pytest.mark.parametrize(
    ("top", "target", "inputs"),
    [
        ("a\tb\tc\td\ncm\tkg\t\t-", "d", "a, b, c"),
        ("a\tb\tc\td\n(cm)\t\t\t", "d", "a, b, c"),
        ("a\tb\tc\td\nfloat\tfloat\tstring\tint", "d", "a, b, c"),
        ("a\tb\tc\td\ncontinuous\tcontinuous\tp q\tcontinuous\nmeta\t\tclass\t", "c", "b, d"),
        ("a\tb\tc\td\nc\tc\td\td\n\t\t\t", "d", "a, b, c"),
    ],
)
def test_rows_that_describe_the_columns(csv, top, target, inputs):
    samples = found(csv(top, [[n * 1.5, n * n, "pq"[n % 2], n % 3] for n in range(20)], "\t"))
    assert (len(samples.x), said(samples, "target_guessed"), said(samples, "inputs")) == (20, target, inputs)


def test_letters_that_look_like_types_are_data(csv):
    rows = [
        ["c", "d", "c"],
        ["c", "w", "m"],
        *(["cd"[n % 2], "dw"[n % 3 > 0], "cm"[n % 5 > 0]] for n in range(18)),
    ]
    assert len(found(csv("x,y,z", rows)).x) == 20


def test_a_first_row_of_values_that_recur_is_no_header(csv):
    rows = [
        ["pq"[n % 2], [2, "5more", 3][n % 3], ["more", 2, 4, 4, 2][n % 5], "xy"[n % 7 > 3]] for n in range(50)
    ]
    assert found(csv("", rows)).x.shape == (50, 8)


def test_spaces_between_codes_and_a_few_numbers(csv):
    rows = [[f"A1{n % 2}", f"A2{n % 3}", f"A3{n % 2}", n * n, n % 2] for n in range(12)]
    assert found(csv("", rows, " ")).x.shape == (12, 8)


def test_r_gives_its_row_names_no_header(csv):
    rows = [[f'"{n + 1}"', n * 1.5, n % 2] for n in range(12)]
    samples = found(csv('"a"\t"b"', rows, "\t"))
    assert (said(samples, "inputs"), samples.x[1].tolist()) == ("a", [1.5])


def test_which_column_is_guessed(csv):
    def guess(header, *columns):
        return said(found(csv(header, zip(*columns, strict=True))), "target_guessed")

    for seed in SEEDS:
        random = np.random.default_rng(seed)
        kind = np.sort(random.integers(1, 4, 120))
        words, mixed = np.array(list("-pqr"))[kind], random.permutation(kind)
        a, b, c = (kind + random.normal(size=(3, 120)) / 2).round(2)
        free, ratings = random.normal(size=120).round(2), random.integers(0, 16, (3, 120))
        assert guess("kind,a,b,c", words, a, b, c) == "kind"
        assert guess("", kind, a, b, c) == guess("", words, *ratings) == "A"
        assert guess("rooms,area,price", kind, a, b) == "price"
        assert guess("district,area,price", words, free, 9 * free + kind) == "price"
        assert guess("district,area,rent", words, a, [f"{each}€" for each in b]) == "rent"
        assert guess("sex,a,b,stars", words, a, b, mixed) == "stars"
        assert guess("a,b,c,name", a, b, c, [f"car {n // 2 if n < 60 else n}" for n in range(120)]) == "c"


@pytest.mark.parametrize(
    ("header", "values", "classes"),
    [
        ("label", [*range(1, 27), *range(1, 27), *range(1, 27), 3, 3, 3], 26),
        ("kind", [*range(15)] * 4, 15),
        ("rings", np.random.default_rng(0).poisson(9, 400), 0),
        ("class", np.random.default_rng(0).integers(15, 150, 200), 0),
        ("fee", ["$5", "$10", "$20"] * 9, 0),
    ],
)
def test_whole_numbers_as_classes_or_amounts(csv, header, values, classes):
    rows = [[n % 7 / 2, value] for n, value in enumerate(values)]
    assert len(lesson_for_data(csv(f"a,{header}", rows)).data.classes) == classes


def test_gaps_are_filled_from_the_training_rows_alone(csv):
    rows = [
        ["" if n % 3 == 0 else n**3, "?" if n % 4 == 0 else "pqq"[n % 3], n / 2, "xy"[n % 2]]
        for n in range(60)
    ]
    data = lesson_for_data(csv("a,word,half,kind", rows)).data
    x = np.concatenate([data.samples.x, data.held_out.x])
    numbers, known = 2 * x[:, -1], data.samples.x[2 * data.samples.x[:, -1] % 3 > 0, 0]
    assert set(x[numbers % 3 == 0, 0]) == {np.median(known)} != {np.median(x[numbers % 3 > 0, 0])}
    assert x[numbers % 4 == 0, 1:3].tolist() == [[0, 1]] * 15
    assert remarks(data)["gaps_filled"] == {"count": 30, "total": 60, "columns": "a, word"}
    assert len(found(csv("a,word,half,kind", rows), fill_gaps=False).x) == 30


def test_rows_of_pixels_with_gaps_are_still_pictures_and_are_filled_from_the_training_rows(csv):
    rows = [["" if n % 3 == 0 else n, *[n] * 63, "xy"[n % 2]] for n in range(63)]
    rows[-2][0] = rows[-1][0] = ""  # an even count is left, whose median is no whole number
    rows[1][0] = 255
    data = lesson_for_data(csv(",".join([*(f"p{at}" for at in range(64)), "kind"]), rows)).data
    assert data.samples.x.shape[1:] == (8, 8, 1)
    first, numbers = data.samples.x[:, 0, :2, 0].T
    is_gap = (numbers % 3 == 0) | (numbers > 60)
    assert set(first[is_gap]) == {np.median(first[~is_gap])}


def test_a_word_that_recurs_among_amounts_is_a_gap_and_a_lone_one_is_named(csv):
    rows = [[n * 1.5, n % 2] for n in range(40)]
    rows[3][0] = "inconnu"
    with pytest.raises(ExcelnnError, match=r'Cell A5 \(a\) .*"inconnu"'):
        found(csv("a,b", rows))
    rows[9][0] = "inconnu"
    assert said(found(csv("a,b", rows)), "missing") == "2, 40, A5, A11"


def test_a_table_that_is_too_wide_is_refused_at_once(csv):
    path = csv("", np.random.default_rng(0).integers(0, 999, (70, 20_000)).tolist())
    start = time.process_time()
    with pytest.raises(ExcelnnError, match="20,000, and the limit is 16,000"):
        found(path)
    assert time.process_time() - start < 2
