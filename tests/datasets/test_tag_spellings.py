"""However a program wrote a row's tags, they are read as meant, or refused."""

import json

import numpy as np
import pandas as pd
import pytest

from insdif_cli import InputError, load_dataset

NAMES = ["a/b", "it's", "né x"]
ROWS = np.array([[1, 1, 0], [0, 0, 1], [0, 0, 0], [1, 1, 1], [1, 0, 0], [0, 1, 0]], bool)
TAGS = [[name for name, is_on in zip(NAMES, row, strict=True) if is_on] for row in ROWS]


def load(cells, suffix=".csv", **options):
    frame = pd.DataFrame({"x": np.linspace(0.1, 2.2, len(cells)), "t": cells})
    if suffix == ".csv":
        frame.to_csv("a.csv", index=False)
    elif suffix == ".parquet":
        frame.to_parquet("a.parquet")
    else:
        frame.to_json(f"a{suffix}", orient="records", lines=suffix == ".jsonl")
    return load_dataset(f"a{suffix}", tags_column="t", **options)


def flags(tags, kind):
    return {name: kind(name in tags) for name in NAMES}


def objects(tags):
    return [{"id": 7, "name": tag} for tag in tags]


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        lambda tags: json.dumps(tags).replace("/", r"\/"),
        lambda tags: json.dumps(tags, indent=1),
        lambda tags: str(tuple(tags)),
        lambda tags: str(set(tags)),
        lambda tags: str(frozenset(tags)),
        lambda tags: repr(np.array(tags, object)),
        lambda tags: str(list(np.array(tags))),
        lambda tags: str([tag.encode() for tag in tags]),
        lambda tags: f"c({json.dumps(tags)[1:-1]})" if tags else "character(0)",
        lambda tags: json.dumps(tags)[1:-1],
        lambda tags: f"[{', '.join(tags)}]",
        lambda tags: f"[{'; '.join(tags)}]",
        lambda tags: "".join(f"<{tag}>" for tag in tags),
        lambda tags: "".join(f"[{tag}]" for tag in tags),
        lambda tags: f"|{'|'.join(tags)}|",
        "\n".join,
        "\r\n".join,
        lambda tags: str(objects(tags)),
        lambda tags: json.dumps({"choices": tags}),
        lambda tags: json.dumps(flags(tags, bool)),
        lambda tags: str(flags(tags, float)),
    ],
)
def test_a_spelling_of_names(spell):
    data = load(list(map(spell, TAGS)))
    assert data.label_names == NAMES and (data.labels == ROWS).all()


@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".parquet"])
@pytest.mark.parametrize(
    "shape", [objects, lambda tags: {"choices": tags}, lambda tags: flags(tags, float)]
)
def test_real_lists_and_objects_are_read_alike(shape, suffix):
    data = load(list(map(shape, TAGS)), suffix)
    assert data.label_names == NAMES and (data.labels == ROWS).all()


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: str(row.tolist()),
        lambda row: str(row),
        lambda row: str(row * 1),
        lambda row: str(row * 1.0),
        lambda row: str((2 * row - 1).tolist()),
        lambda row: str(tuple((row * 1.0).tolist())),
        lambda row: f"tensor({(row * 1).tolist()})",
        lambda row: ",".join(map(str, row * 1)),
        lambda row: " ".join(map(str, row * 1)),
    ],
)
def test_a_flag_for_each_label(spell):
    data = load(list(map(spell, ROWS)))
    assert data.label_names == ["label1", "label2", "label3"] and (data.labels == ROWS).all()


@pytest.mark.parametrize(
    "spell",
    [str, lambda each: str(each * 1.0), lambda each: str(list(each)), lambda each: str(each)[1:-1]],
)
def test_label_numbers(spell):
    data = load([spell(np.array([0, 1, 12])[row]) for row in ROWS])
    assert data.label_names == ["0", "1", "12"] and (data.labels == ROWS).all()


@pytest.mark.parametrize("tag", ["(no genres listed)", "[draft] news", "Drama (TV)", "1 0 k", ":("])
def test_brackets_may_be_part_of_a_tag(tag):
    assert load([tag, "x;z", "z"]).label_names == sorted([tag, "x", "z"])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[["a", "b"], ["b"]], [["a"]]], "annotators who disagree"),
        ([[[0, 4, "PER"]], []], "lists within a list"),
        (["[{'label': 'a', 'score': 0.1}]", "[]"], "must have a name"),
        (["{'a': 0.7, 'b': 0.1}", "{}"], "a 0 or a 1 for each tag"),
        (["[0.9, 0.1]", "[0.2, 0.7]"], "Scores and unknown labels"),
        (["[1, 0, -1]", "[0, 1, 1]"], "Scores and unknown labels"),
        (["[1, 0, 1]", "[1, 0]"], "line 3.*other rows have 3"),
        (["[1, 0, 1]", ""], "line 3.*other rows have 3"),
        (["['a', 'b", "['a']"], "line 2.*not closed"),
        (["[0 1 2 ... 7 8 9]", "[1]"], "left out"),
        (["a;b", "#REF!"], "line 3.*spreadsheet's error"),
        (["[" * 5000 + "]" * 5000, "[]"], "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_not_plainly_tags_is_refused(cells, message):
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        load(cells)


@pytest.mark.parametrize("joiner", ["#", " ", " / ", "+", "_", "&&", "\t"])
def test_an_unknown_separator_is_asked_for(joiner):
    cells = [joiner.join(np.array(["sun", "fog", "ice"])[row]) for row in ROWS]
    with pytest.raises(InputError, match="Give tags_separator"):
        load(cells)
    assert load(cells, tags_separator=joiner).label_names == ["fog", "ice", "sun"]
    with pytest.warns(UserWarning, match="';' occurs in no cell"):
        assert len(load(cells, tags_separator=";").label_names) == 5


def test_one_tag_a_row_is_no_fault():
    assert not load(["north east", "north west", "sci-fi", "south east"] * 2).warnings
    with pytest.warns(UserWarning, match="If ' ' separates them"):
        assert len(load(["pop", "rock", "pop rock"] * 2).label_names) == 3
