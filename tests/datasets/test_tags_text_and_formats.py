import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from insdif_cli import InputError, load_dataset
from insdif_cli.datasets.hashing import content_hash
from tests.helpers import write

TAGS = [["a", "b c"], [], ["b c"], ["a"], ["a", "d"], ["d"]]
FRAME = pd.DataFrame(
    {
        "body": ["one, two", "007", 'say "hi"', "two\nlines", None, "=1+1 é"],
        "size": [0.1, np.nan, 3, 1e-7, 2.5, -4],
        "kind": ["x", "z", "x", "z", "x", "z"],
        "tags": [";".join(tags) for tags in TAGS],
    }
)
OPTIONS = {"tags_column": "tags", "text_column": "body"}
COLUMNS = {"feature_columns": ["size", "kind"]}


def as_npz(frame, path):
    np.savez(
        path,
        **{
            n: c.to_numpy() if n == "size" else np.array(c.fillna(""), str)
            for n, c in frame.items()
        },
    )


def as_excel(frame, path, above=()):
    book = openpyxl.Workbook()
    book.create_sheet("empty")
    for row in (
        *above,
        list(frame),
        *frame.astype(object).where(frame.notna(), None).values.tolist(),
    ):
        book.active.append(row)
    for cell in book.active["A"]:
        cell.data_type = "s" if cell.value else cell.data_type
    book.save(path)
    return book


WRITERS = {
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "lists.parquet": lambda frame, path: (
        frame.assign(tags=TAGS).set_axis([9, 3, 4, 1, 0, 7]).to_parquet(path)
    ),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "lists.json": lambda frame, path: frame.assign(tags=TAGS).to_json(
        path, orient="records", lines=True
    ),
    "a.xlsx": as_excel,
    "titled.xlsx": lambda frame, path: as_excel(frame, path, [["Posts, 2024"], []]),
    "a.npz": as_npz,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_what_the_csv_gives(name):
    FRAME.to_csv("a.csv", index=False)
    WRITERS[name](FRAME, name)
    plain, other = (load_dataset(each, **OPTIONS, **COLUMNS) for each in ("a.csv", name))
    assert list(plain.texts) == list(FRAME.body.fillna("")) == list(other.texts)
    assert plain.feature_names == ["size", "kind=x", "kind=z"]
    assert (content_hash(other), other.schema.columns, other.label_names) == (
        content_hash(plain),
        plain.schema.columns,
        ["a", "b c", "d"],
    )


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "a.xlsx", "a.npz"])
def test_a_cut_file_is_refused_by_name(name):
    WRITERS[name](FRAME, name)
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    with pytest.raises(InputError, match=name):
        load_dataset(name, **OPTIONS)


@pytest.mark.parametrize(
    ("spell", "separator"),
    [
        (" ; ".join, None),
        ("|".join, None),
        (", ".join, None),
        (str, None),
        (lambda tags: str(np.array(tags)), None),
        (lambda tags: str(tags).replace("'", '"'), None),
        ("//".join, "//"),
    ],
)
def test_every_spelling_of_tags(spell, separator):
    FRAME.assign(tags=list(map(spell, TAGS))).to_csv("a.csv", index=False)
    data = load_dataset("a.csv", tags_separator=separator, **OPTIONS)
    assert [list(np.array(data.label_names)[row]) for row in data.labels] == TAGS


def test_doubtful_tags_get_a_note_and_two_separators_a_question():
    notes = " ".join(
        load_dataset(write("a.csv", "x,t\n.5,a;b\n.2,A;b\n.1,a\n"), tags_column="t").notes
    )
    assert "only in case or form as one: A as a" in notes and "seen only once" not in notes
    with pytest.raises(InputError, match="Give tags_separator"):
        load_dataset(write("a.csv", "x,t\n.5,a;b\n.2,a|b\n.1,a\n"), tags_column="t")


def test_the_messages_lead_to_the_options():
    FRAME.to_csv("a.csv", index=False)
    with pytest.raises(InputError, match="If 'tags' lists each row's tags, give tags_column"):
        load_dataset("a.csv")
    with pytest.raises(InputError, match=r"column 'body'.*text_column"):
        load_dataset(
            write("b.csv", "body,tags\nred hat,a\nblue cap,b\nold shoe,a\n"), tags_column="tags"
        )


def test_a_workbook_with_two_filled_sheets_asks_which():
    book = as_excel(FRAME, "a.xlsx")
    book.create_sheet("notes").append(["remember this"])
    book.save("a.xlsx")
    with pytest.raises(InputError, match=r"several filled sheets: Sheet, notes. Give sheet"):
        load_dataset("a.xlsx", **OPTIONS)
    assert len(load_dataset("a.xlsx", sheet="Sheet", **OPTIONS).labels) == 6


def test_an_npz_of_two_matrices():
    features, labels = np.arange(12.0).reshape(4, 3) ** 2, np.eye(4, 2)
    np.savez("a.npz", X=features, Y=labels)
    data = load_dataset("a.npz")
    assert np.array_equal(data.features, features) and np.array_equal(data.labels, labels)


def test_no_pickle_is_loaded(monkeypatch):
    np.savez("a.npz", X=np.array([[1, "a"]] * 3, object), Y=np.eye(3, 2))
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("it was loaded"))
    with pytest.raises(InputError, match="pickle"):
        load_dataset("a.npz")


@pytest.mark.parametrize("name", ["a.npz", "a.parquet"])
def test_the_size_limits_hold(name, monkeypatch):
    monkeypatch.setattr("insdif_cli.datasets.limits.MAX_CELLS", 10)
    WRITERS[name](FRAME, name)
    with pytest.raises(InputError, match="limit"):
        load_dataset(name, **OPTIONS, **COLUMNS)


def test_a_row_of_totals_does_not_become_an_example_without_tags():
    with pytest.raises(InputError, match="line 4 is a row of totals"):
        load_dataset(write("a.csv", "body,n,tags\nx y,1,a\nx z,2,b\nTotal,3,\n"), **OPTIONS)
