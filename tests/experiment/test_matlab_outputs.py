"""What the field's MATLAB programs save is read as it is."""

import numpy as np
import pytest
from scipy import io

import insdif_cli
from tests.helpers import flat, write_config, write_csv


def save_folds(labels, first=1, targets=None, **others):
    """Perfect scores, and predictions that are all wrong."""
    plain = insdif_cli.run(write_config("{prior: }", name="plain"))
    for split, key in enumerate(plain.results.trial, first):
        rows = np.load(plain.folder / "trials" / f"{key}.npz")["test_rows"]
        truth = labels[rows].T
        if targets is not None:
            others["test_target"] = np.where(targets[rows].T, 1, -1)
        outputs = {"Outputs": truth * 1.0, "Pre_Labels": np.where(truth, -1, 1)}
        io.savemat(f"fold{split}.mat", outputs | others)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "keys",
    ["scores: 'fold{split}.mat'", "scores: &a 'fold{split}.mat', predictions: *a"],
    ids=["once", "twice"],
)
def test_one_file_gives_both_outputs(first, keys):
    save_folds(write_csv()[1], first, W=np.eye(3), HammingLoss=0.1)
    results = insdif_cli.run(write_config(f"{{theirs: {{{keys}}}}}")).results
    assert list(results.average_precision) == list(results.hamming_loss) == [1, 1, 1]


def test_the_labels_that_a_file_holds_must_be_the_splits(insdif):
    labels = write_csv()[1]
    config = write_config("{x: {scores: 'fold{split}.mat'}}")
    save_folds(labels, targets=labels)
    assert "Nothing ties" not in insdif("run", config).stderr
    save_folds(labels, targets=labels[::-1])
    assert "test_target is not the labels of split" in flat(insdif("run", config, code=2).stderr)


def test_a_square_matrix_needs_its_orientation(insdif):
    save_folds(write_csv(n=12)[1])
    error = insdif("run", write_config("{x: {scores: 'fold{split}.mat'}}"), code=2).stderr
    assert "fold1.mat" in error and "examples_in: columns" in error
    for side, is_perfect in (("columns", True), ("rows", False)):
        config = write_config(f"{{x: {{scores: 'fold{{split}}.mat', examples_in: {side}}}}}")
        assert (insdif_cli.run(config).results.hamming_loss == 1).all() == is_perfect


def test_files_numbered_both_ways_get_a_warning(insdif):
    labels = write_csv()[1]
    save_folds(labels, 1)
    save_folds(labels, 0)
    result = insdif("run", write_config("{x: {scores: 'fold{split}.mat'}}"))
    assert "both fold0.mat and fold3.mat" in result.stderr
