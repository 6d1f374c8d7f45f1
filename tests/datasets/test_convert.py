import tempfile
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from insdif_cli import load_dataset
from insdif_cli.arrays import canonical_csr, dense
from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.convert import save_dataset
from insdif_cli.datasets.dataset import Dataset, Schema
from insdif_cli.datasets.formats.tabular.identifiers import is_named_like_one
from insdif_cli.datasets.hashing import content_hash, fingerprint
from tests.helpers import write, write_csv

names = st.text("ab1 ,;'\"%{}\\=+-@#<&é?|", min_size=1, max_size=6).filter(
    lambda s: s == s.strip() and not is_named_like_one(s)  # a reader drops such a column
)


@st.composite
def datasets(draw):
    n, d, q = draw(st.integers(2, 6)), draw(st.integers(1, 4)), draw(st.integers(1, 3))
    features = draw(arrays(float, (n, d), elements=st.just(0.0) | st.floats(allow_infinity=False)))
    columns = draw(st.lists(names, min_size=d + q, max_size=d + q, unique=True))
    return Dataset(
        canonical_csr(features) if draw(st.booleans()) else features,
        draw(arrays(bool, (n, q))),
        columns[d:],
        Schema(d, tuple(map(Column, columns[:d]))),
        draw(st.none() | st.integers(1, n - 1)),
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".arff", ".svm", ".csv", ".tsv.gz", ".arff.bz2"])
@given(datasets())
def test_a_round_trip_loses_nothing(suffix, data):
    with tempfile.TemporaryDirectory() as folder:
        again = load_dataset(save_dataset(data, Path(folder, f"a{suffix}"))[0])
    np.testing.assert_array_equal(dense(again.features), dense(data.features))
    assert (again.labels == data.labels).all() and again.n_train == data.n_train
    assert (again.feature_names, again.label_names) == (data.feature_names, data.label_names)


def test_other_programs_read_what_is_written(insdif):
    X, Y = write_csv(density=0.3)
    for target in ("a.svm", "a.arff"):
        insdif("data", "convert", "data.csv", target, "--label-count", 4)
    features, labels = load_svmlight_file("a.svm", multilabel=True)
    assert (features.toarray() == X).all()
    assert labels == [tuple(np.flatnonzero(row)) for row in Y]
    rows = arff.loads(Path("a.arff").read_text())["data"]
    assert (np.array(rows, float) == np.hstack([X, Y])).all()


def test_convert_overwrites_nothing(insdif):
    write("a.svm", "mine")
    write("b.xml", '<labels><label name="other"/></labels>')
    for target, message in [
        ("a.svm", "exists"),
        ("b.arff", "other labels"),
        ("c.mat", "must end in"),
    ]:
        assert message in insdif("data", "convert", "yeast", target, code=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["a.svm", "b.xml"]
    assert Path("a.svm").read_text() == "mine"


def test_hashes_see_values_and_not_their_form():
    data = load_dataset("yeast")
    as_sparse = replace(data, values=sparse.csr_matrix(data.features))
    shuffled = replace(
        data, values=data.features[::-1].astype(np.float32), sparse_labels=data.labels[::-1]
    )
    mislabelled = replace(data, sparse_labels=data.labels[::-1])
    assert content_hash(data) == content_hash(as_sparse) != content_hash(shuffled)
    assert fingerprint(data, None) == fingerprint(shuffled, None) != fingerprint(mislabelled, None)
    assert fingerprint(data, 1500) != fingerprint(shuffled, 1500)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["yeast", "yahoo-arts"])
def test_a_converted_catalog_set_has_every_digit(name, insdif, request):
    if name != "yeast":
        request.getfixturevalue("catalog_data")
    for target in ("a.svm", "b.arff"):
        insdif("data", "convert", name, target)
    original = load_dataset(name)
    for copy in map(load_dataset, ("a.svm", "b.arff")):
        assert (content_hash(copy), copy.n_train) == (content_hash(original), original.n_train)
