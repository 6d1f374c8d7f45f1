import bz2
import gzip
from pathlib import Path

import arff
import h5py
import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import dump_svmlight_file

from insdif_cli import InputError, load_dataset
from insdif_cli.arrays import dense
from insdif_cli.datasets import limits
from tests.helpers import ROOT, problem, write

HEADER = "@relation 'r: -C 1'\n@attribute y {0,1}\n@attribute x numeric\n@data\n"


def test_yeast_equals_what_liac_arff_reads():
    with gzip.open(ROOT / "data/yeast.arff.gz", "rt") as file:
        expected = np.array(arff.load(file)["data"], float)
    data = load_dataset("yeast")
    np.testing.assert_array_equal(np.hstack([data.features, data.labels]), expected)
    assert data.labels.sum(axis=1).mean() == pytest.approx(4.237, abs=5e-4)


def test_arff_keeps_empty_rows_and_reads_a_comment_after_a_long_list():
    values = ", ".join(f"v{i}" for i in range(300))
    text = HEADER.replace("numeric", f"{{{values}}} % a comment") + "{}\n{0 1, 1 v7}\n"
    data = load_dataset(write("a.arff", text))
    assert data.features.indices.tolist() == [0, 7]
    assert data.labels.tolist() == [[False], [True]]


def test_a_sparse_row_omits_the_first_declared_value():
    header = HEADER.replace("{0,1}", "{1,0}")
    assert load_dataset(write("a.arff", header + "{0 0}\n{1 2}\n")).labels.tolist() == [[0], [1]]
    with pytest.raises(InputError, match="declares its on value first"):
        load_dataset(write("a.arff", header + "{0 1}\n{1 2}\n"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.arff", HEADER, "no rows"),
        ("a.arff", HEADER[:-6], "ends before its @data"),
        ("a.arff", HEADER + "1\n", "line 5: 1 values for 2"),
        ("a.arff", HEADER + "1,,2\n", "line 5: a value is empty"),
        ("a.arff", HEADER + "1,1e999\n", "line 5, column 'x'.*infinite"),
        ("a.arff", HEADER + "1,2\n{1 -inf}\n", "line 6, column 'x'.*infinite"),
        ("a.arff", HEADER + "1,two\n", "line 5.*'x' must be a number"),
        ("a.arff", HEADER + "{0 1,1 2", "line 5.*may be truncated"),
        ("a.arff", HEADER + "{1 1,1 2}", "line 5: index 1 is repeated"),
        ("a.arff", HEADER + "{1000000000000 1}", "line 5.*past the 2 attributes"),
        ("a.arff", HEADER + "1,2,{0.5}", "line 5.*weight"),
        ("a.arff", HEADER.replace(" x ", " y "), "line 3.*twice"),
        ("a.svm", "0 1:1\n0 1000000000000:1\n", "line 2.*above the limit"),
        ("a.svm", "1000000000000 1:1\n", "line 1.*above the limit"),
        ("a.svm", "1 1000000000000 2\n0 1:1\n", "above the limit"),
        ("a.svm", "0 1:1\n1 2:\n", "line 2: cannot read '2:'"),
        ("a.svm", "0 1:2:3 4\n", "line 1: cannot read"),
        ("a.svm", "-1 1:1\n", "line 1: cannot read '-1'"),
        ("a.svm", "0,0 1:1\n", "line 1: label 0 is repeated"),
        ("a.svm", "0 1:inf\n", "line 1.*infinite"),
        ("a.svm", "1 2 2\n0 0:1 2:1\n", "line 2: feature 2 is past"),
        ("a.svm", "1 2 2\n0 0:1\n1 1:1\n", "promises 1 examples"),
        ("a.svm", "# nothing\n", "no examples"),
        ("a.xlsx", "PK\x03\x04", "workbook"),
    ],
)
def test_bad_text_is_refused_with_its_place(name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_dataset(write(name, text))


def test_files_that_disagree():
    train = write("a.arff", HEADER + "1,2\n")
    with pytest.raises(InputError, match="disagree: attribute 2"):
        load_dataset(train, test_path=write("b.arff", HEADER.replace(" x ", " z ") + "1,2\n"))
    with pytest.raises(InputError, match=r"is ARFF, but b\.svm is LibSVM"):
        load_dataset(train, test_path=write("b.svm", "0 1:1\n"))
    with pytest.raises(InputError, match="disagree on features"):
        load_dataset(write("a.svm", "1 2 2\n0 1:1\n"), test_path=write("b.svm", "1 3 2\n0 1:1\n"))


def test_libsvm_bases_are_reported_and_can_be_overridden():
    path = write("a.txt", "1,2 1:5 # a comment\n2 2:7\n")
    assert load_dataset(path).notes == ("features count from 1, and labels from 1",)
    data = load_dataset(path, first_feature=0, first_label=0, label_count=4)
    assert (data.features.shape, data.labels.shape) == ((2, 3), (2, 4))
    with pytest.raises(InputError, match="line 1: feature 0, but first_feature is 1"):
        load_dataset(write("b.svm", "1 0:5\n"), first_feature=1)


def test_libsvm_as_scikit_learn_writes_it():
    X, Y = problem(density=0.4)
    X[[5, -1]], Y[[5, -1]] = 0, False
    dump_svmlight_file(X, Y, "a.svm", multilabel=True)
    data = load_dataset("a.svm")
    np.testing.assert_allclose(dense(data.features), X)
    assert (data.labels == Y).all()


@pytest.mark.parametrize("compress", [False, True])
def test_matlab_small_integers_and_sparse_matrices(compress):
    X, Y = (
        np.array([[200, 0], [0, 255], [1, 2]], np.uint8),
        np.array([[1, 0], [0, 1], [1, 1]], bool),
    )
    io.savemat("a.mat", {"X": X, "Y": Y.T, "note": "text"}, do_compression=compress)
    assert (load_dataset("a.mat").features * 2).max() == 510
    matrices = {"data": sparse.csc_matrix(X.astype(float)), "target": sparse.csc_matrix(Y)}
    io.savemat("b.mat", matrices, do_compression=compress)
    data = load_dataset("b.mat")
    assert data.features.format == "csr" and (dense(data.features) == X).all()
    assert (data.labels == Y).all()


def test_matlab_73_sparse():
    X, Y = problem(density=0.3)
    columns = sparse.csc_matrix(X)
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file["target"] = Y.T.astype(np.uint8)
        file["data/data"], file["data/ir"], file["data/jc"] = (
            columns.data,
            columns.indices,
            columns.indptr,
        )
        file["data"].attrs["MATLAB_sparse"] = len(X)
    data = load_dataset("a.mat")
    assert sparse.issparse(data.features) and (dense(data.features) == X).all()
    assert (data.labels == Y).all()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"a": np.eye(2)}, "holds a. Give features_variable"),
        ({"data": np.eye(3), "target": np.ones((2, 2))}, "does not fit"),
        ({"data": np.eye(2), "target": np.tri(2)}, "square"),
        ({"data": np.eye(2) * 1j, "target": np.eye(2)}, "not a matrix of real numbers"),
        ({"data": [[1, np.inf]], "target": [[1]]}, "infinite in row 1, column 2"),
        ({"train_data": np.eye(2), "test_data": np.eye(3), "target": [[1]]}, "has 2 features"),
    ],
)
def test_bad_matlab_variables(variables, message):
    io.savemat("a.mat", variables)
    with pytest.raises(InputError, match=message):
        load_dataset("a.mat")


@pytest.mark.slow
def test_every_wrong_byte_in_a_sparse_matlab_file_is_survived():
    io.savemat("a.mat", {"data": sparse.csc_matrix(np.eye(3)), "target": np.ones((3, 2))})
    original, refused = Path("a.mat").read_bytes(), 0
    for at in range(124, len(original)):
        for byte in (0, 8, 14, 0x7F, 0xFF):
            Path("a.mat").write_bytes(original[:at] + bytes([byte]) + original[at + 1 :])
            try:
                assert load_dataset("a.mat").labels.shape[0] == 3
            except InputError:
                refused += 1
    assert refused > 300


@pytest.mark.slow
@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress])
def test_a_cut_or_swelling_archive_is_refused(pack):
    Path("cut.arff.gz").write_bytes(pack((HEADER + "1,2\n" * 999).encode())[:-9])
    with pytest.raises(InputError, match="truncated or damaged"):
        load_dataset("cut.arff.gz")
    Path("endless.svm").write_bytes(pack(b"0" * (4 << 20)) * 5000)
    with pytest.raises(InputError, match="unpacks to over"):
        load_dataset("endless.svm")


def test_other_limits(monkeypatch):
    write("a.xml", '<!DOCTYPE l [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><l><label name="&b;"/></l>')
    with pytest.raises(InputError, match="entities"):
        load_dataset(write("a.arff", HEADER + "1,2\n"))
    with h5py.File("huge.mat", "w") as file:
        file.create_dataset("data", (10**6, 10**6), float, chunks=True)
        file.create_dataset("target", data=np.eye(2))
    with pytest.raises(InputError, match="unpacks to over"):
        load_dataset("huge.mat")
    io.savemat("zeros.mat", {"data": np.zeros((1000, 1000)), "target": [[1]]}, do_compression=True)
    monkeypatch.setattr(limits, "ANY_RATIO_UP_TO", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over"):
        load_dataset("zeros.mat")
    monkeypatch.setattr(limits, "MAX_LINE", 50)
    with pytest.raises(InputError, match="line 1: longer than the limit"):
        load_dataset(write("long.csv", "1," * 99))
