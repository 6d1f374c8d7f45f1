"""Twins of the format cases from annotation tools, joins, fastText and MATLAB."""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from insdif_cli import InputError, load_dataset
from insdif_cli.arrays import dense, names_by_row
from tests.helpers import problem, write

SAVERS = {
    "a.jsonl": lambda frame, name: frame.to_json(name, orient="records", lines=True),
    "a.json": lambda frame, name: frame.to_json(name, orient="records"),
    "a.parquet": lambda frame, name: frame.to_parquet(name),
    "a.csv": lambda frame, name: frame.to_csv(name, index=False),
}
TEXTS = ["wet", "gusty", "icy", "calm"]


def observed_in(name):
    return load_dataset(name, text_column="text", tags_column="tags").observed.tolist()


def read(name, **columns):
    SAVERS[name](pd.DataFrame({"text": TEXTS} | columns), name)
    data = load_dataset(name, text_column="text", tags_column="tags")
    return list(zip(data.texts, names_by_row(data.labels, data.label_names), strict=True))


@pytest.mark.parametrize("name", SAVERS)
def test_prodigys_choices_count_only_where_they_were_accepted(name):
    answers = ["accept", "ignore", "reject", "Accept "]
    found = read(name, tags=[["rain"], [], ["hail"], []], answer=answers)
    assert found == [("wet", ["rain"]), ("calm", [])]


@pytest.mark.parametrize("name", SAVERS)
def test_prodigys_questions_on_one_label_leave_the_others_unknown(name):
    answers = ["accept", "reject", "ignore", "reject"]
    assert read(name, tags="rain", answer=answers) == [
        ("wet", ["rain"]),
        ("gusty", []),
        ("calm", []),
    ]
    texts = ["wet", "wet", "icy", "calm"]
    found = read(name, text=texts, tags=["rain", "wind", "rain", "rain"], answer=answers)
    assert found == [("wet", ["rain"]), ("calm", [])]
    assert observed_in(name) == [[True, True], [True, False]]


@pytest.mark.parametrize("name", SAVERS)
def test_argillas_rows_with_no_response_are_left_out_and_disagreement_is_refused(name):
    found = read(name, tags=[[["rain"], ["rain"]], None, [], [[]]])
    assert found == [("wet", ["rain"]), ("calm", [])]
    statuses = {"tags.status": [["submitted"], ["discarded"], ["draft"], ["submitted"]]}
    assert len(read(name, tags=[[["rain"]]] * 4, **statuses)) == 2
    with pytest.raises(InputError, match="annotators who disagree"):
        read(name, tags=[[["rain"], ["wind"]]] * 4)


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_null_is_unannotated_only_beside_empty_lists(name):
    assert read(name, tags=[["rain"], None, None, []]) == [("wet", ["rain"]), ("calm", [])]
    assert len(read(name, tags=[["rain"], None, None, ["wind"]])) == 4


@pytest.mark.parametrize("name", SAVERS)
def test_a_flag_that_is_left_out_is_off_only_if_none_is_written_as_0(name):
    flags = [{"rain": 1}, {"wind": 1}, {"rain": 1, "wind": 1}, {"wind": 1}]
    assert read(name, tags=flags)[1] == ("gusty", ["wind"])
    read(name, tags=[*flags[:3], {"rain": 0, "wind": 0, "hail": np.nan}])
    assert observed_in(name) == [[True, False], [False, True], [True, True], [True, True]]


def test_label_studios_single_choice_keeps_its_comma_even_if_no_list_has_it():
    cells = ["rain, heavy", "wind", json.dumps({"choices": ["hail", "wind"]}), None]
    assert read("a.csv", tags=cells)[0] == ("wet", ["rain, heavy"])


@pytest.mark.parametrize(
    "more", [{}, {"id": [7, 8, 7, 9]}, {"id": [1, 2, 3, 4], "tag_id": [1, 2, 2, 3]}]
)
def test_the_rows_of_a_join_are_one_example_wherever_they_stand(more):
    wet, gusty, icy = "it is wet all day", "some gusts from the west", "ice on every road"
    tags = ["rain", "wind", "wind", "hail"]
    found = read("a.csv", text=[wet, gusty, wet, icy], tags=tags, **more)
    assert found == [(wet, ["rain", "wind"]), (gusty, ["wind"]), (icy, ["hail"])]


def test_equal_texts_of_other_examples_and_recurring_profiles_are_no_join():
    assert len(read("a.csv", text="ok", tags=["rain", "wind", "rain", "wind"])) == 4
    frame = pd.DataFrame({"sky": ["grey", "blue"] * 15, "tags": ["rain", "wind", "hail"] * 10})
    frame.to_csv("a.csv", index=False)
    assert load_dataset("a.csv", tags_column="tags").n_examples == 30


@pytest.mark.parametrize(
    ("line", "tags", "text"),
    [
        ("__label__a,__label__b wet", ["a", "b"], "wet"),
        ("wet __label__a; __label__b,", ["a", "b"], "wet"),
        ("__label__a,b wet", ["a,b"], "wet"),
        ('"so ""wet"", again __label__a"', ["a"], 'so "wet", again'),
        ("__label__new\N{NO-BREAK SPACE}york wet", ["new\N{NO-BREAK SPACE}york"], "wet"),
    ],
)
def test_a_line_of_fasttext(line, tags, text):
    data = load_dataset(write("a.txt", line))
    assert (data.label_names, data.texts[0]) == (tags, text)


@pytest.mark.parametrize(
    ("encoding", "text", "tag"),
    [
        ("cp1251", "Сегодня весь день идёт сильный дождь и дует ветер", "погода"),
        ("gb18030", "今天一整天都在下大雨而且风很大", "天气"),
        ("cp932", "今日は一日中雨が降っていて風も強いです", "天気"),
        ("cp949", "오늘은 하루 종일 비가 오고 바람이 많이 붑니다", "날씨"),
        ("big5hkscs", "今天一整天都在下大雨而且風很大", "天氣"),
    ],
)
def test_a_legacy_code_page_is_read_and_named(encoding, text, tag):
    Path("a.csv").write_text("text,tags\n" + f"{text},{tag}\n" * 8, encoding=encoding)
    data = load_dataset("a.csv", text_column="text", tags_column="tags")
    assert (data.texts[0], data.label_names) == (text, [tag])
    assert "is not UTF-8, so it was read as" in data.notes[0]


def cell_of(matrices):
    cell = np.empty((len(matrices), 1), object)
    for at, matrix in enumerate(matrices):
        cell[at, 0] = matrix
    return cell


@pytest.mark.parametrize("form", [np.array, np.transpose, sparse.csc_matrix])
@pytest.mark.parametrize("is_compressed", [False, True])
def test_views_go_side_by_side(form, is_compressed):
    X, Y = problem()
    views = cell_of([form(X[:, :2]), form(X[:, 2:])])
    io.savemat("a.mat", {"X": views, "Y": Y.T * 1.0}, do_compression=is_compressed)
    assert (dense(load_dataset("a.mat").features) == X).all()


def test_views_in_a_file_of_version_7_3():
    X, Y = problem()
    with h5py.File("a.mat", "w") as file:
        views = [
            file.create_dataset(f"#refs#/{n}", data=X[:, at].T).ref
            for n, at in enumerate([[0], [1, 2]])
        ]
        file.create_dataset("data", data=[views], dtype=h5py.ref_dtype).attrs["MATLAB_class"] = (
            b"cell"
        )
        file["target"] = Y * 1.0
    assert (load_dataset("a.mat").features == X[:, :3]).all()


@pytest.mark.parametrize("n_instances", [4, 9])
def test_bags_of_one_size_are_not_taken_for_views(n_instances):
    bags = cell_of([np.ones((n_instances, 5))] * 60)
    io.savemat("a.mat", {"data": bags, "target": problem()[1].T * 1.0})
    with pytest.raises(InputError, match="is a cell of bags"):
        load_dataset("a.mat")
