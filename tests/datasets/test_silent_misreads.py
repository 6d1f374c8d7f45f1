"""Other spellings of the kinds that the format cases show."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io

from insdif_cli import InputError, load_dataset
from insdif_cli.arrays import dense
from tests.helpers import flat, problem, write, write_csv

X, Y = problem(24, d=2, q=2)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": Y[:, 0] * 1, "z": Y[:, 1] * 1})
HEADER = "@attribute y {0,1}\n@attribute x {0,1}\n@attribute w {0,1}\n@data\n1,0,0\n0,1,1\n"
SHUFFLED = np.random.default_rng(0).permutation(24)


def with_column(name, values, place=1, **how):
    frame = FRAME.copy()
    frame.insert(place, name, list(values) * (24 // len(values)))
    frame.to_csv("a.csv", index=False, **how)
    return load_dataset("a.csv", label_count=2)


@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, range(24)) for name in ("ID", "geneId", "Sample No.", "row_number", "Unnamed: 0")),
        ("patient id", range(900, 180, -30)),
        ("protein", [f"P{n:05}" for n in range(24)]),
        ("file", [f"img_{n}.png" for n in range(24)]),
        ("user_id", [f"{a}{b}" for a in "abcd" for b in "uvwxyz"]),
    ],
)
@pytest.mark.parametrize("place", [0, 1, 4])
def test_an_identifier_is_dropped_with_a_note(name, values, place, how):
    data = with_column(name, values, place, **how)
    assert (data.features == X).all() and (data.labels == Y).all()
    assert any("dropped" in note for note in data.notes)


@pytest.mark.parametrize(
    ("name", "values"),
    [("site_id", [1, 2, 3]), ("heat_index", 3 * SHUFFLED), ("humid", 2 * SHUFFLED)],
)
def test_a_column_that_may_be_a_feature_stays(name, values):
    assert name in with_column(name, values).feature_names


def test_a_count_of_the_rows_is_dropped_under_any_name_and_in_any_order():
    assert "case" not in with_column("case", 1990 + SHUFFLED).feature_names


@pytest.mark.slow
def test_a_counter_is_dropped_from_npz_and_stays_in_matlab_with_a_warning(insdif):
    matrices = {"X": np.column_stack([X, 1990 + SHUFFLED]), "Y": Y}
    np.savez("a.npz", **matrices)
    assert load_dataset("a.npz").features.shape == X.shape
    io.savemat("a.mat", matrices)
    done = insdif("run", write("a.yaml", "datasets: [a.mat]\nlearners: {prior: }"))
    assert "Warning: a: feature 3 counts the rows, 1990 to 2013" in flat(done.stderr)
    assert "feature 3 counts" in flat(done.stdout)


@pytest.mark.parametrize(
    "words",
    [
        ["<18", "18 to 64", "65 and over"],
        ["0", "1", "2", "3+"],
        ["1st", "2nd", "3rd"],
        ["3G", "4G", "5G"],
        ["0-5 years", "6-10 years"],
        ["EMEA", "APAC", "NA"],
        ["Na", "K", "Mg"],
        ["May", "June", "March"],
    ],
)
def test_ordinary_categories(words):
    data = with_column("kind", words)
    assert data.feature_names[1:-1] == [f"kind={word}" for word in sorted(words)]
    assert not np.isnan(data.features).any()


@pytest.mark.parametrize("words", [["M", "F", "NA"], ["YES", "NO", "NA"], ["1.5", "2", "NA"]])
def test_na_is_still_missing_elsewhere(words):
    assert np.isnan(with_column("kind", words).features[:, 1]).sum() == 8


@pytest.mark.parametrize(
    "words",
    [
        ["2 kg", "3 kg"],
        ["$5", "$7"],
        ["5%", "7%"],
        ["1/2/2020", "3/4/2020"],
        ["12:30", "1:15"],
        ["3 Jan 2020", "4 Feb 2020"],
        ["<5", "7.5"],
    ],
)
def test_amounts_and_dates_are_not_categories(words):
    with pytest.raises(InputError, match=r"column 'kind'.*ignore_columns"):
        with_column("kind", words)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("width", [2, 5])
def test_the_header_of_joined_frames_is_no_row(width, index):
    features = problem(24, d=width)[0]
    pd.concat([pd.DataFrame(features), pd.DataFrame(Y * 1)], axis=1).to_csv("a.csv", index=index)
    assert (load_dataset("a.csv", label_count=2).features == features).all()


def test_a_headerless_file_of_words_keeps_its_first_row():
    text = "grey,red,y\nclear,red,n\ngrey,blue,y\nclear,blue,n\n"
    assert len(load_dataset(write("a.csv", text), label_count=1).labels) == 4


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_rs_write_table_without_quotes(separator):
    FRAME.rename(index=lambda n: n + 1).to_csv("a.txt", sep=separator, index_label=False)
    assert (load_dataset("a.txt", label_count=2).features == X).all()


def test_a_quote_that_closes_at_a_cells_end_merges_no_rows():
    text = 'x,note,y\n1,"big,1\n2,small,0\n3,fell 2",1\n4,no,0\n'
    with pytest.raises(InputError, match="line 2: a quote opens here and would merge 3 rows"):
        load_dataset(write("a.csv", text), label_count=1, ignore_columns="note")


def test_a_long_cell_and_which_end_was_taken():
    data = load_dataset(
        write("a.csv", f'x,note,y\n1,"{"a, b" * 50_000}",1\n2,,0\n'),
        label_count=1,
        ignore_columns="note",
    )
    assert len(data.labels) == 2 and "the last column was taken" in data.notes[0]


@pytest.mark.parametrize(("text", "rows"), [("a,b\n1,2\n,\n3,4\n,\n", 4), ("a;b\n;\n\n1;2\n", 2)])
def test_predict_writes_a_row_for_an_empty_one(text, rows, insdif):
    FRAME.to_csv("a.csv", index=False)
    insdif("train", "a.csv", "--label-count=2", "--learner=ridge", "--output=m")
    assert len(insdif("predict", "m", write("new.csv", text)).stdout.splitlines()) == 1 + rows


@pytest.mark.parametrize(
    "relation",
    [
        "r: -C 1-weka.filters.unsupervised.instance.RemovePercentage-P50.0",
        "r: -C 1-weka.filters.unsupervised.instance.RemoveWithValues-S0.0-C2-L1",
        "r: -C 2-weka.filters.unsupervised.attribute.Remove-R2: -C 1",
        "r -c 1",
    ],
)
def test_a_count_that_still_holds(relation):
    assert load_dataset(write("a.arff", f"@relation '{relation}'\n{HEADER}")).label_names == ["y"]


@pytest.mark.parametrize(
    "name", ["unsupervised.attribute.AddID-Cfirst", "supervised.attribute.AttributeSelection-E"]
)
def test_a_count_that_may_be_stale(name):
    path = write("a.arff", f"@relation 'r: -C 1-weka.filters.{name}'\n{HEADER}")
    with pytest.raises(InputError, match="may be stale"):
        load_dataset(path)
    assert load_dataset(path, label_count=1, label_location="end").label_names == ["w"]


def test_a_right_count_beside_an_xml_file_gets_no_remark():
    write("a.xml", '<labels><label name="y"/></labels>')
    assert load_dataset(write("a.arff", f"@relation 'r: -C 1'\n{HEADER}")).notes == (
        "labels named by a.xml",
    )


@pytest.mark.parametrize("rows", ["1,red\n0,blue\n", "{1 red}\n{0 0}\n"])
def test_a_test_file_may_list_values_in_another_order(rows):
    header = "@relation 'r: -C 1'\n@attribute y {{{}}}\n@attribute c {{{}}}\n@data\n"
    train = write("a.arff", header.format("0,1", "red,blue") + "1,blue\n0,red\n")
    data = load_dataset(train, test_path=write("b.arff", header.format("1,0", "blue,red") + rows))
    assert dense(data.features)[2:].tolist() == [[1, 0], [0, 1]]
    assert data.labels[2:].tolist() == [[True], [False]]


def test_a_matlab_string_beside_the_matrices():
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    io.savemat("inner.mat", {"x": np.ones((6, 1), np.uint32)})
    names = b"".join(element(1, name) for name in (b"note", b"MCOS", b"string"))
    opaque = element(6, struct.pack("<II", 17, 0)) + names + Path("inner.mat").read_bytes()[128:]
    workspace = element(6, struct.pack("<II", 9, 0)) + element(5, struct.pack("<ii", 1, 8))
    workspace += element(1, b"") + element(2, bytes(8))
    io.savemat("a.mat", {"data": X, "target": Y})
    with Path("a.mat").open("ab") as file:
        file.write(element(14, opaque) + element(14, workspace))
    assert (load_dataset("a.mat").features == X).all()


def test_a_wrong_encoding_is_named():
    with pytest.raises(InputError, match="Python codec"):
        load_dataset(write("a.csv", "x,y\n1,1\n"), label_count=1, encoding="klingon")
    with pytest.raises(InputError, match="is not ascii text"):
        load_dataset(write("a.csv", "größe,y\n1,1\n"), label_count=1, encoding="ascii")


def test_shared_rows_and_a_set_listed_twice_are_warned_of(insdif):
    write_csv(), write_csv("other.csv", seed=1)
    few = Path("other.csv").read_text() + Path("data.csv").read_text().splitlines()[1]
    write("few.csv", few)
    entries = [("same", "data.csv"), ("twice", "data.csv"), ("fine", "few.csv")]
    sets = [{"name": n, "path": "data.csv", "test_path": t, "label_count": 4} for n, t in entries]
    done = insdif(
        "run",
        write(
            "a.yaml", f"datasets: {sets}\nevaluation: {{kind: train-test}}\nlearners: {{prior: }}"
        ),
    )
    for text in (done.stderr, flat(insdif("compare", "results/a").stdout)):
        assert "same: 60 of its 60 test rows are also training rows" in text
        assert "same and twice are the same 120 examples" in text and "Warning: fine" not in text


@pytest.mark.slow
def test_slashdot_genbase_and_yahoo(shared, catalog_data):
    slashdot = load_dataset(shared / "datasets/slashdot.arff", label_count=22)
    assert slashdot.labels.sum(axis=1).mean() == pytest.approx(1.18, abs=0.005)
    assert load_dataset(shared / "datasets/genbase.arff").features.shape == (662, 1185)
    assert not load_dataset("yahoo-social").warnings
