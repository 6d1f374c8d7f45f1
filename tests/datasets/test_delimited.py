from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from insdif_cli import InputError, load_dataset
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.source import File
from tests.helpers import write

CLEAN = "größe,b,rain,wind\n1.5,-2,1,0\n0.25,3,0,1\n7,1e3,1,1\n"
LINES = CLEAN.splitlines()
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "space after commas": CLEAN.replace(",", ", "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Weather, 2020\nSource: none,,,\n\n" + CLEAN,
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join(f",,{line}\n" for line in LINES),
    "index": "".join(f"{i},{line}\n" for i, line in zip(["", 7, 2, "c"], LINES, strict=True)),
    "named index": "".join(f"{i},{line}\n" for i, line in zip(["id", 1, 2, 3], LINES, strict=True)),
    "words": "größe,b,rain,wind\n1.5,-2,TRUE,no\n0.25,3,False,Yes\n7,1e3,true,yes\n",
    "plus and minus": "größe,b,rain,wind\n1.5,\u22122,+1,-1\n0.25,3,-1,1\n7,1e3,1.0,1\n",
}
ENCODINGS = ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@pytest.mark.parametrize(
    "content",
    [text.encode() for text in SAVED.values()] + [CLEAN.encode(each) for each in ENCODINGS],
    ids=[*SAVED, *ENCODINGS],
)
def test_a_file_as_people_save_it(content):
    Path("a.csv").write_bytes(content)
    data = load_dataset("a.csv", label_count=2)
    assert data.features.tolist() == [[1.5, -2], [0.25, 3], [7, 1000]]
    assert data.labels.tolist() == [[1, 0], [0, 1], [1, 1]]
    assert (data.feature_names, data.label_names) == (["größe", "b"], ["rain", "wind"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1.5,2,1\n3,4,0\n", 2),
        ("0,1,2\n3,4,0\n", 1),
        ("1.5,red,yes\n3,red,no\n", 2),
        ("400,500,y1\n3,4,0\n", 1),
    ],
)
def test_a_first_row_of_values_is_not_a_header(text, rows):
    assert len(load_dataset(write("a.csv", text), label_count=1).labels) == rows


def test_categories_missing_values_and_ignored_columns():
    text = "y,note,sky,x\n1,a b,grey,NA\n0,c,clear,2\n1,d,,\n0,e,grey,4\n"
    data = load_dataset(write("a.csv", text), label_names=["y"], ignore_columns=["note"])
    assert data.feature_names == ["sky=clear", "sky=grey", "x"]
    np.testing.assert_array_equal(
        data.features, [[0, 1, np.nan], [1, 0, 2], [np.nan] * 3, [0, 1, 4]]
    )
    assert "one-hot encoded: sky" in data.notes[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,1\n2,0,5\n3,1\n", "line 3: 3 values"),
        ("x,y\n1,1\n2,2\n", "line 3, column 'y'.*not 2"),
        ("x,y\n1,yes\n2,maybe\n", "line 3, column 'y'.*'maybe'"),
        ("x,y\n1,1\n2,0\n3,-1\n", "line 4.*mix -1 and 0"),
        ("x,y\n1,1\ninf,0\n", "line 3, column 'x'.*infinite"),
        ("x,y\n1,1\n2 kg,0\n3,1\n", "line 3, column 'x': '2 kg' is not a number"),
        ("x,y\n1.5,1\n1_0,0\n", "'1_0' is not a number"),
        ("day,y\n2020-01-01,1\n2020-01-01,0\n", "'day'.*ignore_columns"),
        ("who,y\nann,1\nbo,0\ncy,1\n", "'who'.*ignore_columns"),
        ("x;y\n1,234;1\n12;0\n", "line 2.*thousands"),
        ("x;y\n1.234;1\n12;0\n", "line 2.*thousands"),
        ("sky,y\ngrey,1\nGrey,0\n", "line 3.*one category"),
        ("x;y\n1,5;1\n2.5;0\n", "line 2.*comma.*line 3.*point"),
        ("x,x,y\n1,2,1\n", "2 columns are named 'x'"),
        ("x,,y\n1,2,1\n", "column 2 has no name"),
    ],
)
def test_bad_input_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        load_dataset(write("a.csv", text), label_count=1)


def test_a_test_file_follows_the_training_file():
    train = write("a.csv", "sky,y\ngrey,1\ngrey,0\n")
    data = load_dataset(train, test_path=write("b.csv", "sky;y\nclear;1\n"), label_count=1)
    assert (data.n_train, data.features.tolist()) == (2, [[0, 1], [0, 1], [1, 0]])
    with pytest.raises(InputError, match="disagree: column 1"):
        load_dataset(train, test_path=write("c.csv", "sea,y\n1,1\n"), label_count=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "does not say which columns are labels"),
        ({"label_count": 4}, "too few"),
        ({"label_count": 0}, "from 1"),
        ({"label_names": ["rian"]}, "Did you mean 'rain'"),
        ({"label_count": 1, "label_names": ["rain"]}, "not both"),
        ({"label_count": 1, "first_label": 0}, "does not apply"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write("a.csv", CLEAN), **options)


@given(st.lists(st.lists(st.sampled_from(["1", "2.5", "", "a", "é"]), max_size=4), max_size=6))
def test_plain_rows_are_read_as_quoted_ones_are(rows):
    def outcome(kept, spell):
        lines = (",".join(map(spell, row)) for row in kept)
        try:
            sheet = Sheet(File(write("a.csv", "x,y,z\n1,2,3\n" + "\n".join(lines))))
        except InputError as error:
            return str(error)
        return sheet.lines, sheet.notes, sheet.frame(as_text=False).to_csv()

    for kept in (rows, [[*row, "1", "1", "1"][:3] for row in rows]):
        assert outcome(kept, str) == outcome(kept, lambda cell: cell and f'"{cell}"')


def test_a_column_that_changes_type_far_down_is_read_as_one():
    rest = ",0" * 400
    header = "code," + ",".join(f"c{at}" for at in range(400))
    sheet = Sheet(File(write("a.csv", f"{header}\n" + f"007{rest}\n" * 5000 + f"x{rest}\n")))
    assert set(sheet.frame(as_text=False)[0]) == {"007", "x"}
