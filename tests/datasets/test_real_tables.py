"""Tables as they are downloaded and exported."""

import csv
import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import insdif_cli
from insdif_cli import InputError, load_dataset
from tests.helpers import flat, pasted, posts, write

OPTIONS = {"text_column": "body", "tags_column": "tags"}
FLAGS = "--text-column", "description", "--tags-column", "genres"


def films(count=120):
    rows = posts(count)
    numbers = np.arange(count)
    return pd.DataFrame(
        {
            "show_id": [f"s{n}" for n in numbers],
            "type": np.where(numbers % 3, "Movie", "TV Show"),
            "title": ["1922", *(f"The {n} Things" for n in numbers[1:])],
            "director": [None, "MacDonald", "Macdonald", *(f"Name {n}x" for n in numbers[3:])],
            "cast": [f"A {n}, B {n}" for n in numbers],
            "country": np.resize(["United States", "India", "india", None], count),
            "date_added": [f"March {1 + n % 28}, 2020" for n in numbers],
            "release_year": 1990 + numbers % 30,
            "rating": np.resize(["PG-13", "R", "TV-MA", "18"], count),
            "duration": np.resize(["90 min", "2 Seasons", "1 Season"], count),
            "votes": [f"{1000 + 37 * n:,}" for n in numbers],
            "score": rows.score,
            "genres": rows.tags.str.replace(";", ", "),
            "description": rows.body + np.where(numbers % 2, "\n\nSee; more | here", ""),
        }
    )


@pytest.mark.parametrize("name", ["f.csv", "f.tsv", "f.xlsx", "f.parquet", "f.json"])
def test_a_dozen_mixed_columns_train_at_the_first_try(name, insdif):
    frame = films().replace("=dogs", "dogs", regex=True)
    writers = {
        "f.csv": lambda: frame.to_csv(name, index=False),
        "f.tsv": lambda: frame.to_csv(name, sep="\t"),
        "f.xlsx": lambda: frame.to_excel(name, index=False),
        "f.parquet": lambda: frame.set_index("title").to_parquet(name),
        "f.json": lambda: frame.to_json(name, orient="records", indent=1),
    }
    writers[name]()
    said = flat(insdif("train", name, *FLAGS, "--learner=br", "--output=m").stderr)
    named = re.search(r'(--feature-columns) "?([\w,]+)', said).groups()
    assert "only the text is used" in said
    assert {"type", "release_year", "rating", "duration"} < set(named[1].split(","))
    insdif("train", name, *FLAGS, *named, "--learner=br", "--output=m")
    assert insdif_cli.load_model("m").label_names == ["cats", "dogs", "fish"]
    assert len(pd.read_csv(io.StringIO(insdif("predict", "m", name).stdout))) == 120
    info = flat(insdif("data", "info", name, *FLAGS, *named).stdout)
    assert "rating category, of 4" in info
    assert "show_id identifier" in info and "genres tags description text" in info


def test_without_a_text_one_message_has_the_flag_to_paste(insdif):
    films().drop(columns=["votes"]).rename(columns={"cast": "who's in, it"}).to_csv("f.csv")
    arguments = "data", "info", "f.csv", "--tags-column=genres"
    error = insdif(*arguments, code=2).stderr
    assert "date_added" not in error and "'title' holds text" in error
    insdif(*arguments, *pasted(error[error.index("--ignore-columns") :]))


def test_the_limit_on_categories_is_named_as_the_cause_and_spares_a_named_column():
    frame = posts(2200).assign(place=[f"p {n % 1050}x" for n in range(2200)])
    frame[["place", "tags"]].to_csv("a.csv", index=False)
    with pytest.raises(InputError, match="1,050 categories, above the limit of 1,000"):
        load_dataset("a.csv", tags_column="tags")
    load_dataset("a.csv", tags_column="tags", feature_columns=["place"])


def test_one_bad_cell_among_numbers_is_refused_beside_a_text_too():
    frame = posts(30).astype(object)
    frame.loc[7, "score"] = "O.5"
    frame.to_csv("a.csv", index=False)
    with pytest.raises(InputError, match=r"line 9, column 'score': 'O.5' is not a number"):
        load_dataset("a.csv", **OPTIONS, feature_columns=["score"])


def test_feature_columns_are_the_only_ones_and_are_never_dropped(insdif):
    films().assign(row_id=range(120)).to_csv("f.csv", index=False)
    options = {"text_column": "description", "tags_column": "genres"}
    with pytest.warns(UserWarning, match="counts the rows"):
        data = load_dataset("f.csv", feature_columns=["row_id", "score"], **options)
    assert data.feature_names == ["score", "row_id"]
    assert "Features" not in insdif("data", "info", "f.csv", *FLAGS, "--feature-columns=").stdout
    for name, message in [("title", "'title' holds text"), ("genres", "the tags"), ("x", "no col")]:
        with pytest.raises(InputError, match=message):
            load_dataset("f.csv", feature_columns=name, **options)
    assert load_dataset("yeast", feature_columns=["Att2"]).features.shape == (2417, 1)


def test_several_text_columns_are_joined_everywhere(insdif):
    frame = films()
    frame.to_csv("f.csv", index=False)
    insdif("train", "f.csv", "--text-column=title", *FLAGS, "--learner=br", "--output=m")
    options = {"text_column": ["title", "description"], "tags_column": "genres"}
    assert load_dataset("f.csv", **options).texts[0] == f"1922\n{frame.description[0]}"
    config = {"datasets": [{"path": "f.csv"} | options], "learners": {"br": None}}
    again = insdif_cli.train("f.csv", learner="br", config=config)
    scores = insdif_cli.load_model("m").decision_function(frame)
    np.testing.assert_allclose(scores, again.decision_function(frame))


def test_a_word_keeps_its_combining_marks():
    texts, tags = ["किताब अच्छी", "किताब नई", "कुतुब मीनार", "कुतुब ऊँचा"], [["a"], ["a"], ["b"], ["b"]]
    insdif_cli.Model("br").fit(texts, tags).save("m")
    assert insdif_cli.load_model("m").predict_labels(["किताब", "कुतुब"]) == [["a"], ["b"]]


def test_fasttexts_format_trains_and_plain_lines_get_predictions(insdif):
    rows = posts(60)
    tags = (" ".join(f"__label__{tag}" for tag in each.split(";") if tag) for each in rows.tags)
    lines = [f"{each} {body}, and 1:2" for each, body in zip(tags, rows.body, strict=True)]
    insdif("train", write("a.train", "\n".join(lines)), "--learner=ridge", "--output=m")
    assert insdif_cli.evaluate("m", "a.train").metrics["average_precision"] > 0.9
    printed = insdif("predict", "m", write("new.txt", "purr, kitten\n\nfin tank\n"), "--keep=text")
    cells = list(csv.reader(io.StringIO(printed.stdout)))
    assert len(cells) == 4 and cells[1][:2] == ["purr, kitten", "cats"] and cells[3][1] == "fish"


def test_a_stray_quote_in_a_csv_of_words_drops_no_row():
    text = 'body,coast,tags\nice,north,a\n"wet,south,b\ndry,north,a\nsun",south,a\nfog,south,b\n'
    with pytest.raises(InputError, match="line 3: a quote opens here and would merge 3 rows"):
        load_dataset(write("a.csv", text), **OPTIONS)
    text = 'body,tags\n"Hello, Bo\nthanks",a\n"Dear, all\nbye",b\nfog,a;b\n'
    assert len(load_dataset(write("a.csv", text), **OPTIONS).texts) == 3


def test_a_headerless_table_is_predicted_without_its_left_out_columns(insdif):
    rows = posts(30).assign(id=lambda frame: "name " + frame.id + " x")
    rows[["body", "id", "score", "tags"]].to_csv("a.tsv", sep="\t", header=False, index=False)
    flags = "--text-column=column1", "--tags-column=column4"
    insdif("train", "a.tsv", *flags, "--learner=br", "--output=m")
    assert len(insdif("predict", "m", "a.tsv").stdout.splitlines()) == 31


def workbook(name="a.xlsx", title="posts", **cells):
    book = openpyxl.Workbook()
    book.active.title = title
    rows = posts(20).replace("=dogs", "dogs", regex=True)
    for row in (list(rows), *rows.values.tolist()):
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(name)
    return book


def test_predict_remembers_the_sheet(insdif):
    book = workbook()
    book.create_sheet("notes", 0).append(["read me"])
    book.save("a.xlsx")
    insdif_cli.train("a.xlsx", sheet="posts", learner="br", output="m", **OPTIONS)
    workbook("b.xlsx", "Sheet1")
    assert insdif("predict", "m", "a.xlsx").stdout == insdif("predict", "m", "b.xlsx").stdout


@pytest.mark.parametrize(
    ("result", "is_saved", "is_read"),
    [("><v>0</v>", False, False), ("><v>0</v>", True, True), (' t="str"><v></v>', True, True)],
)
def test_a_formula_counts_only_once_it_has_been_computed(result, is_saved, is_read):
    workbook(C5="=1-1")
    assert len(load_dataset("a.xlsx", ignore_columns="score", **OPTIONS).labels) == 20
    opening, _, value = result.partition(">")
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name in old.namelist():
            text = re.sub(
                r"><f>1-1</f><v ?(/>|></v>)",
                f"{opening}><f>1-1</f>{value}",
                old.read(name).decode(),
            )
            new.writestr(name, text.replace('fullCalcOnLoad="1"', "") if is_saved else text)
    if is_read:
        assert len(load_dataset("b.xlsx", **OPTIONS).labels) == 20
    else:
        with pytest.raises(InputError, match="cell C5, column 'score': its formula has never"):
            load_dataset("b.xlsx", **OPTIONS)


def test_other_binary_files_are_named_for_what_they_are():
    np.save("a.npy", np.eye(3))
    sparse.save_npz("a.npz", sparse.csr_matrix(np.eye(3)))
    posts(5).to_feather("a.feather")
    posts(5).to_parquet("parts", partition_cols=["id"])
    posts(5).to_json("columns.json")
    kinds = {
        "a.npy": "one NumPy array",
        "a.npz": "one SciPy sparse matrix",
        "a.feather": "a Feather or Arrow file",
        "parts": "a folder of Parquet parts",
        "columns.json": "one JSON object",
    }
    for name, kind in kinds.items():
        with pytest.raises(InputError, match=f"{name} is {kind}"):
            load_dataset(name, **OPTIONS)


@pytest.mark.parametrize("word", ["plain", "größe"])
def test_an_escape_character_says_nothing_of_the_encoding(word):
    Path("a.csv").write_bytes(f"body,tags\n\x1b[1m{word},a;b\nx,b\n".encode())
    data = load_dataset("a.csv", **OPTIONS)
    assert data.texts[0].endswith(word) and "UTF" not in str(data.notes)
