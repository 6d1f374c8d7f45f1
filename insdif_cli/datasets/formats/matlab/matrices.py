"""MATLAB data sets: a matrix of features and one of labels, or a training and a test pair."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from insdif_cli.arrays import (
    Labels,
    Matrix,
    dense,
    labels_and_observed,
    sparse_labels,
    stored_values,
)
from insdif_cli.datasets.dataset import Dataset, Schema, numbered
from insdif_cli.datasets.formats.matlab.variables import MatFile
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, listing

_USUAL_NAMES = {
    "features": ("data", "features", "x"),
    "labels": ("target", "targets", "labels", "y"),
    "candidates": ("partial_labels", "candidate_labels"),
}
_BAGS = "is a cell of bags, with several instances for each example. insdif needs one row for each"


class Archive(Protocol):
    path: Path
    names: list[str]

    def is_numeric(self, name: str) -> bool: ...

    def matrix(self, name: str) -> Matrix: ...


class _Variable(NamedTuple):
    file: Archive
    name: str

    def __str__(self) -> str:
        return f"{self.file.path}: {self.name!r}"


def read(sources: list[File], options: Request) -> Dataset:
    return read_matrices(list(map(MatFile, sources)), options)


def read_matrices(files: Sequence[Archive], options: Request) -> Dataset:
    feature_variables = _find(files, "features", options.features_variable)
    label_variables = (
        _find(files, "labels", options.labels_variable) if options.needs_labels else []
    )
    targets = [each.file.matrix(each.name) for each in label_variables]
    label_sizes = {size for each in targets for size in each.shape}
    parts = [_features(variable, label_sizes) for variable in feature_variables]
    if len({part.shape[1] for part in parts}) > 1:
        raise InputError(
            f"{feature_variables[0]} has {parts[0].shape[1]} features, but "
            f"{feature_variables[1]} has {parts[1].shape[1]}."
        )
    sizes = [part.shape[0] for part in parts]
    if any(map(sparse.issparse, parts)):
        features = sparse.csr_matrix(sparse.vstack(list(map(sparse.csr_matrix, parts))))
    else:  # MATLAB stores by column, and learners want rows
        features = np.concatenate(parts, out=np.empty((sum(sizes), parts[0].shape[1])))

    observed = None
    if label_variables:
        pairs = zip(targets, map(str, label_variables), strict=True)
        known, masks = zip(*starmap(labels_and_observed, pairs), strict=True)
        labels = _labels(label_variables, list(known), sizes)
        if any(mask is not None for mask in masks):
            observed = _labels(
                label_variables, [~np.isnan(dense(t)) for t in targets], sizes
            ).toarray()
    else:
        labels = np.empty((sum(sizes), 0), bool)
    if label_variables and options.label_count not in (None, labels.shape[1]):
        raise InputError(
            f"{files[0].path} has {labels.shape[1]} labels, not {options.label_count}."
        )
    used = listing(variable.name for variable in feature_variables + label_variables)
    data = Dataset(
        features,
        labels,
        numbered("label", labels.shape[1]),
        Schema(features.shape[1]),
        sizes[0] if len(parts) > 1 else None,
        (f"read from the variables {used}",),
        observed=observed,
    )
    if options.labels is not None:  # these rows are for a fitted model, which is tested on truth
        return data
    found = _matching(files, "candidates", options.candidates_variable)
    if candidates := [each for each in found if each not in label_variables]:
        if observed is not None:
            raise InputError(
                f"{label_variables[0]} has NaN, but beside candidates none is unknown."
            )
        return _with_candidates(data, candidates, sizes, options.train_on or "candidates")
    if options.candidates_variable or options.train_on == "candidates":
        raise _not_found(files, "candidates", options.candidates_variable)
    if not options.train_on:
        _refuse_unnamed_candidates(
            label_variables[0], targets[0], feature_variables + label_variables
        )
    return data


def _refuse_unnamed_candidates(variable: _Variable, truth: Matrix, used: list[_Variable]) -> None:
    """To train on the truth of a set that has candidates would flatter every method."""
    file = variable.file
    is_true = sparse.csr_matrix(truth > 0)
    for name in file.names:
        if (file, name) in used or not file.is_numeric(name):
            continue
        try:
            other = file.matrix(name)
        except InputError:  # it is no matrix, and is not needed
            continue
        for each in (other, other.T):
            if each.shape == truth.shape and np.isin(stored_values(each), (-1, 0, 1)).all():
                is_on = sparse.csr_matrix(each > 0)
                is_wider = is_on.nnz > is_true.nnz and not (is_true > is_on).nnz
                if is_wider and is_on.nnz < math.prod(truth.shape):
                    raise InputError(
                        f"{file.path}: {name!r} has every label of {variable.name!r} and more, so "
                        f"it may hold candidate labels. To train on those, give "
                        f"candidates_variable: {name}. Otherwise give train_on: truth."
                    )


def _with_candidates(
    data: Dataset, variables: list[_Variable], sizes: list[int], train_on: str
) -> Dataset:
    """A file with a test part may have candidates only for its training part."""
    names = listing(variable.name for variable in variables)
    if train_on == "truth":
        note = f"trains on the truth, and not on the candidates in {names}"
        return replace(data, train_on=train_on, notes=(*data.notes, note))
    matrices = [each.file.matrix(each.name) for each in variables]
    is_whole = len(variables) == 1 and sum(sizes) in matrices[0].shape
    candidates = _labels(variables, matrices, [sum(sizes)] if is_whole else sizes[: len(variables)])
    count = candidates.shape[0]
    truth = data.sparse_labels
    if candidates.shape[1] != truth.shape[1]:
        raise InputError(
            f"{variables[0]} has {candidates.shape[1]} labels, but the truth has {truth.shape[1]}."
        )
    note = (
        f"trains on the candidates in {names} ({candidates.nnz / count:.2f} an example), and is "
        "tested on the truth"
    )
    if n_lacking := (truth[:count] > candidates).nnz:
        note += f", of whose labels {n_lacking:,} are no candidates"
    return replace(
        data,
        candidates=sparse.vstack([candidates, truth[count:]], "csr").sorted_indices(),
        train_on=train_on,
        n_with_candidates=count if count < data.n_examples else None,
        notes=(*data.notes, note),
    )


def _find(files: Sequence[Archive], role: str, given: str | None) -> list[_Variable]:
    """Return the one variable of this role, or the training one and the test one."""
    found = _matching(files, role, given)
    if len(found) < len(files):
        if role == "features" and not given:
            _refuse_cells(files[0])
        raise _not_found(files, role, given)
    return found


def _not_found(files: Sequence[Archive], role: str, given: str | None) -> InputError:
    names = " or ".join([given] if given else _USUAL_NAMES[role])
    contents = "; ".join(f"{file.path} holds {listing(file.names) or 'nothing'}" for file in files)
    return InputError(f"Found no {role} named {names}: {contents}. Give {role}_variable.")


def _matching(files: Sequence[Archive], role: str, given: str | None) -> list[_Variable]:
    stems = [given] if given else _USUAL_NAMES[role]

    def matching(file: Archive, *patterns: str) -> list[_Variable]:
        for pattern in patterns:
            wanted = [pattern.format(stem) for stem in stems]
            loose = [name for name in file.names if name.lower() in map(str.lower, wanted)]
            found = [name for name in loose if given and name in wanted] or loose
            found = list(filter(file.is_numeric, found)) or found[:1]  # not a list of names
            if len(found) > 1:
                raise InputError(
                    f"{file.path}: the {role} could be {listing(found)}. Give {role}_variable."
                )
            if found:
                return [_Variable(file, found[0])]
        return []

    train = ("train_{}", "{}_train")
    test = ("test_{}", "{}_test")
    if len(files) == 2:
        return matching(files[0], "{}", *train) + matching(files[1], "{}", *test)
    pair = matching(files[0], *train) + matching(files[0], *test)
    return pair if len(pair) == 2 else matching(files[0], "{}") or pair


def _refuse_cells(file: Archive) -> None:
    """Say so if the features lie in cells that no option could read."""
    if not isinstance(file, MatFile):
        return
    cells = [name for name in file.names if file.is_cell(name)]
    for name in cells:
        if "bag" in name.lower():
            raise InputError(f"{file.path}: {name!r} {_BAGS}.")
    if cells and not any(map(file.is_numeric, file.names)):
        raise InputError(
            f"{file.path} holds only cell arrays ({listing(cells)}). Save the matrices in them as "
            "variables of their own, such as train_data, train_target, test_data and test_target."
        )


def _side_by_side(variable: _Variable, views: list[Matrix], label_sizes: set[int]) -> Matrix:
    """Each view has a row, or each has a column, for every example."""
    for turned in (views, [view.T for view in views]):
        sizes = {view.shape[0] for view in turned}
        fits_labels = not label_sizes or sizes <= label_sizes
        if len(sizes) == 1 and fits_labels and len(views) < min(sizes):
            if any(map(sparse.issparse, turned)):
                return sparse.hstack(list(map(sparse.csr_matrix, turned)), "csr")
            return np.hstack(turned)
    if len(views) in label_sizes:
        raise InputError(f"{variable} {_BAGS}.")
    raise InputError(f"{variable} is a cell whose matrices do not all have a row for each example.")


def _features(variable: _Variable, label_sizes: set[int]) -> Matrix:
    file, name = variable
    if isinstance(file, MatFile) and file.is_cell(name):
        matrix = _side_by_side(variable, file.cell(name), label_sizes)
    else:
        matrix = file.matrix(name)
    if 0 in matrix.shape:
        raise InputError(f"{variable} is empty.")
    if np.isinf(stored_values(matrix)).any():
        rows, columns = (abs(matrix) == np.inf).nonzero()
        raise InputError(f"{variable} is infinite in row {rows[0] + 1}, column {columns[0] + 1}.")
    return matrix


def _labels(variables: list[_Variable], targets: list[Matrix], sizes: list[int]) -> Labels:
    if len(variables) != len(sizes):
        raise InputError(f"{variables[0]}: features and labels must both be split, or neither.")
    parts = [sparse_labels(each, str(name)) for each, name in zip(targets, variables, strict=True)]
    fitting = [
        sparse.vstack(turned, "csr")
        for turned in (parts, [part.T for part in parts])
        if [part.shape[0] for part in turned] == sizes and len({p.shape[1] for p in turned}) == 1
    ]
    if not fitting:
        shapes = " and ".join(
            f"{v} is {p.shape[0]} x {p.shape[1]}" for v, p in zip(variables, parts, strict=True)
        )
        raise InputError(f"{shapes}, which does not fit features with {listing(sizes)} rows.")
    if len(fitting) == 2 and (fitting[0] != fitting[1]).nnz:
        raise InputError(
            f"{variables[0]} is square, so examples could be its rows or its columns. "
            "Save the data as ARFF or CSV."
        )
    return fitting[0]
