import bz2
import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from insdif_cli import InputError, load_dataset
from insdif_cli.arrays import dense

ROOT = Path(__file__).with_name("format-cases")
CASES = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(ROOT.glob("*/case.json"))
}
# Those that could be read or refused are read, but for these.
REFUSED = {
    "clus-hierarchical-class",
    "json-label-studio-tasks",
    "libsvm-query-ids",
    "mat-candidates-under-another-name",
    "mat-train-and-test-cells",
    "meka-label-count-alone-after-reorder",
    "tags-other-separator",
    "tsv-no-header-one-long-row",
}
READABLE = [
    name for name, case in CASES.items() if case["expect"] != "refuse" and name not in REFUSED
]


def load(name, folder):
    case = CASES[name]
    test_path = folder / case["test_file"] if "test_file" in case else None
    return load_dataset(folder / case["file"], test_path=test_path, **case.get("options", {}))


def encoded(rows, categories):
    lists, columns = iter(categories.values()), []
    for cells in zip(*rows, strict=True):
        if any(isinstance(cell, str) for cell in cells):
            columns += [[cell and cell == each for cell in cells] for each in next(lists)]
        else:
            columns.append(cells)
    return np.array(columns, float).reshape(-1, len(rows)).T


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress])
@pytest.mark.parametrize("name", READABLE)
def test_a_readable_case(name, pack, tmp_path):
    folder = shutil.copytree(ROOT / name, tmp_path / name)
    file = folder / CASES[name]["file"]
    file.write_bytes(pack(file.read_bytes()))
    own = folder / "expected.json"
    expected = json.loads((own if own.exists() else ROOT / "expected.json").read_text())

    data = load(name, folder)
    features = encoded(expected["features"], expected.get("categories", {}))
    np.testing.assert_array_equal(dense(data.features), features)
    assert data.features.dtype == np.float64 and data.labels.dtype == bool
    observed = True if data.observed is None else data.observed
    assert np.where(observed, data.labels, None).tolist() == expected["labels"]
    is_unnamed = name.startswith(("libsvm", "xc", "mat"))
    assert is_unnamed or data.label_names == expected.get("label_names", data.label_names)
    assert data.n_train == CASES[name].get("train_size", 4 if "train-and-test" in name else None)
    assert all(text in " ".join(data.notes) for text in CASES[name].get("notes_mention", []))
    is_sparse = "sparse" in name or "instance-weights" in name or name.startswith(("libsvm", "xc"))
    assert sparse.issparse(data.features) == is_sparse


@pytest.mark.parametrize("name", sorted(CASES.keys() - READABLE))
def test_a_refused_case(name):
    with pytest.raises(InputError) as caught:
        load(name, ROOT / name)
    message = str(caught.value).replace(str(ROOT / name), "").lower()
    for text in ["tiny.", *CASES[name]["message_mentions"]]:
        assert text.lower() in message
    assert any(text.lower() in message for text in CASES[name].get("message_mentions_one_of", [""]))


@pytest.mark.slow
@pytest.mark.parametrize("name", READABLE)
def test_a_mutated_file_loads_or_raises_our_error(name, tmp_path):
    folder = shutil.copytree(ROOT / name, tmp_path / name)
    files = [path for path in sorted(folder.iterdir()) if path.stem not in ("case", "expected")]
    rng = np.random.default_rng(READABLE.index(name))  # so that like files get unlike changes
    snippets = [*(bytes([each]) for each in b"\n,:'\"{}-?\\ \xff"), b"", b"9" * 30, b"inf"]
    for attempt in range(12):
        file = files[attempt % len(files)]
        original = file.read_bytes()
        at = rng.integers(len(original))
        insert = snippets[rng.integers(len(snippets))] if attempt % 3 else rng.bytes(1)
        removed = len(original) if attempt % 10 == 1 else 1 if attempt % 3 == 0 else rng.integers(3)
        file.write_bytes(original[:at] + insert + original[at + removed :])
        try:
            data = load(name, folder)
        except InputError as error:
            assert "tiny" in str(error)
        else:
            assert data.features.shape[0] == len(data.labels) > 0
            assert not np.isinf(dense(data.features)).any()
        file.write_bytes(original)
