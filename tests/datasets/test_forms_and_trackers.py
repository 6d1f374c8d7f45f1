"""Twins of the format cases from trackers, surveys and forms, and of amounts, zones and codecs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from insdif_cli import InputError, evaluate, load_dataset, train
from insdif_cli.arrays import dense, names_by_row
from tests.helpers import flat, posts, write

TEXT = {"text_column": "text", "tags_column": "tags"}


def tags_of(name, **options):
    data = load_dataset(name, **options)
    return names_by_row(data.labels, data.label_names)


def amounts_in(*cells):
    pd.DataFrame({"size": cells, "tags": "a"}).to_csv("a.csv", index=False)
    data = load_dataset("a.csv", tags_column="tags", feature_columns=["size"])
    return pd.DataFrame(dense(data.features), columns=data.feature_names)


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl"])
def test_argillas_lists_are_read_wherever_they_are_saved(name):
    frame = pd.DataFrame(
        {
            "text": ["wet", "gusty", "icy"],
            "tags.responses": [[["rain", "wind"]], [["hail"], ["wind"]], [["hail"]]],
            "tags.responses.users": [["u1"], ["u1", "u2"], ["u1"]],
            "tags.responses.status": [["submitted"], ["discarded", "submitted"], ["draft"]],
            "vector": [[0.1, 0.2]] * 3,
        }
    )
    if name == "a.parquet":
        frame.to_parquet(name)
    else:
        frame.to_json(name, orient="records", lines=True)
    options = {"text_column": "text", "tags_column": "tags.responses"}
    assert tags_of(name, **options) == [["rain", "wind"], ["wind"]]
    many = pd.concat([frame.assign(text=frame.text + f" day{n % 5} x{n}") for n in range(15)])
    assert train(many, learner="prior", **options).label_names == ["rain", "wind"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_trackers_tags_go_on_in_columns_of_the_same_name(suffix):
    rows = [["wet", "rain", "Ann", "wind"], ["icy", "hail", "Bo", None], ["calm", None, "Bo", None]]
    frame = pd.DataFrame(rows, columns=["text", "tags", "owner", "tags"])
    getattr(frame, "to_csv" if suffix == "csv" else "to_excel")(f"a.{suffix}", index=False)
    assert tags_of(f"a.{suffix}", **TEXT) == [["rain", "wind"], ["hail"], []]


@pytest.mark.parametrize("mark", ["x", "✓", "Checked", "1"])
def test_a_forms_marks_are_on_and_its_blanks_off(mark):
    write("a.csv", f"text,rain,wind\nwet,{mark},\ngusty,,{mark}\nwild,{mark},{mark}\n")
    found = tags_of("a.csv", text_column="text", label_names=["rain", "wind"])
    assert found == [["rain"], ["wind"], ["rain", "wind"]]


def test_spellings_of_a_tag_are_one_unless_they_share_a_row():
    write("a.csv", "text,tags\na,rain;US;us\nb,Rain.\nc,\uff52ain\nd,rain;US\n")
    assert tags_of("a.csv", **TEXT) == [["US", "rain", "us"], ["rain"], ["rain"], ["US", "rain"]]


def test_evaluate_matches_a_tag_in_another_case():
    rows = posts(60).rename(columns={"body": "text"}).query("tags != ''")
    model = train(rows, learner="br", **TEXT)
    plain, shouted = (
        evaluate(model, each, all_rows=True)
        for each in (rows, rows.assign(tags=rows.tags.str.upper()))
    )
    assert shouted.metrics == plain.metrics and shouted.label_names == model.label_names


def test_a_survey_with_one_tag_a_row_and_a_respondent_in_each_is_no_join():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.array(list("abcd"))[rng.integers(4, size=(600, 5))]).add_prefix("q")
    frame["respondent_id"] = rng.permutation(9000)[:600]
    frame.assign(tags=[f"t{n}" for n in rng.integers(40, size=600)]).to_csv("a.csv", index=False)
    assert load_dataset("a.csv", tags_column="tags").n_examples == 600


def test_a_suffix_multiplies_only_if_it_is_attached():
    assert amounts_in("950", "1.5K", "2M", "1B").values.ravel().tolist() == [950, 1500, 2e6, 1e9]
    assert amounts_in("300 K", "280 K").to_dict("list") == {"size (k)": [300, 280]}


def test_units_differ_by_their_case():
    assert sorted(amounts_in("5 mW", "5 MW", "7 mW", "6 MW")) == ["size (MW)", "size (mW)"]


def test_more_zones_are_known():
    times = ["2024-05-01 07:30 CDT", "2024-05-01 12:00 UT", "2024-05-01 12:15:00 +0000 UTC"]
    pd.DataFrame({"text": list("abc"), "tags": "a", "at": times}).to_csv("a.csv", index=False)
    found = load_dataset("a.csv", time_column="at", **TEXT).times
    assert list((found - found[1]) / np.timedelta64(1, "m")) == [30, 0, 15]


def test_a_byte_that_cannot_be_decoded_is_refused_with_its_line():
    lines = ["text,tags", *["café crème für alle,a"] * 30]
    Path("a.csv").write_bytes("\n".join(lines).encode() + b"\nbad \x81 byte,a\n")
    with pytest.raises(InputError, match="line 32"):
        load_dataset("a.csv", encoding="utf-8", **TEXT)


def test_no_note_offers_an_identifier_or_what_predict_wrote(insdif):
    rows = posts(40).assign(user_id=np.arange(40) % 9, predicted_labels="cats", cats=0.5)
    rows.to_csv("a.csv", index=False)
    said = flat(insdif("data", "info", "a.csv", "--text-column=body", "--tags-column=tags").stdout)
    assert "name them: --feature-columns score)" in said


def test_a_column_of_very_many_names_is_offered_as_the_groups():
    names = [f"P-{n // 2}" for n in range(2200)]
    pd.DataFrame({"x": 0.5, "patient": names, "tags": "a"}).to_csv("a.csv", index=False)
    with pytest.raises(InputError, match="as a patient's do, give group_column"):
        load_dataset("a.csv", tags_column="tags")
