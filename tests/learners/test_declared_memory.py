"""What each learner declares of its memory, against what a fit allocates."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from insdif_cli import Model
from insdif_cli.learners._core import memory, threads
from insdif_cli.learners.base import size_of
from insdif_cli.learners.registry import LEARNERS, learner_class

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("small_blend")]
BRIEF = {"rounds": 3, "max_steps": 1, "max_iter": 3, "n_chains": 2, "n_estimators": 10}
# These work in blocks of a fixed size, which with few labels outweigh all that they declare.
IN_BLOCKS = "br", "cc", "ecc", "llsf", "mlknn", "prior", "rakel"
SHAPES = [(name, (1000, 750)) for name in LEARNERS]
SHAPES += [(name, (1250, 20)) for name in LEARNERS if name not in IN_BLOCKS]
LARGER = {"blend": 2, "bsvm": 2, "text_ridge": 2}  # times the rows, to outweigh their blocks
BLOCKS = {"br": 5e6}


def data(count, n_labels):
    """Most labels are empty, which saves time but no memory."""
    rng = np.random.default_rng(0)
    labels = np.zeros((count, n_labels), bool)
    labels[:, :20] = rng.random((count, 20)) < 0.1
    return rng.random((count, 10)) / 3, sparse.csr_matrix(labels)


def measured_and_declared(name, shape):
    learner = learner_class(name)()
    learner.set_params(**{key: BRIEF[key] for key in BRIEF.keys() & learner.get_params()})
    learner.fit(*data(30, 20))  # compiles
    features, labels = data(*shape)
    tracemalloc.start()
    with threads.using(1):
        learner.fit(features, labels)
    measured = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return measured, learner._total_memory(size_of(features, labels))


@pytest.fixture(autouse=True)
def brief_camel(monkeypatch):
    monkeypatch.setattr("insdif_cli.learners.camel._MOST_ADMM_ROUNDS", 2)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "shape"), SHAPES, ids=str)
def test_the_declared_memory_is_near_the_measured_one(name, shape):
    count, n_labels = shape
    count *= LARGER.get(name, 1) if n_labels == 20 else 1
    measured, declared = measured_and_declared(name, (count, n_labels))
    assert measured > 2 * BLOCKS.get(name, 0), "or a declared memory of zero would pass"
    assert measured <= 1.5 * declared + BLOCKS.get(name, 0)
    assert declared <= 1.5 * measured + 10e6


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "local_ridge"])
def test_too_many_labels_are_refused_at_once_and_local_ridge_is_named(name, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 30)
    labels = sparse.eye(2000, 1_000_000, dtype=bool, format="csr")
    with pytest.raises(MemoryError, match=r"1,000,000 labels needs .* local_ridge"):
        learner_class(name)().fit(np.ones((2000, 2)), labels)


def test_a_users_method_is_refused_too(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 30)
    model = Model("sklearn.neighbors:KNeighborsClassifier")
    with pytest.raises(MemoryError, match="local_ridge"):
        model.fit(np.ones((2000, 2)), sparse.eye(2000, 100_000, dtype=bool, format="csr"))
