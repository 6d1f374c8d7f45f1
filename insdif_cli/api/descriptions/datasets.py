"""Descriptions of the catalog and of one data set."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, stored_values
from insdif_cli.datasets.catalog import download
from insdif_cli.datasets.catalog.entries import CATALOG, CatalogEntry
from insdif_cli.datasets.copies.finding import Repeats, n_with_a_copy
from insdif_cli.datasets.dataset import Dataset, time_span
from insdif_cli.document.blocks import Block, Heading, Paragraph, Table
from insdif_cli.metrics.outputs import rankable

_MOST_LABELS = 200
_MOST_COLUMNS = 40


def describe_catalog() -> Iterator[Block]:
    rows = [
        [
            name,
            entry.domain,
            *(f"{size:,}" if size else "text" for size in entry.shape),
            _whereabouts(entry),
        ]
        for name, entry in CATALOG.items()
    ]
    yield Table.of_text(["Name", "Domain", "Examples", "Features", "Labels", "Files"], rows)
    yield Paragraph(
        "yeast, scene and the yahoo sets are the paper's. Its scene is 2,000 images, elsewhere "
        'called "Image". mulan-scene, which most tools call "scene", is another set.'
    )
    yield Paragraph(f"Data folder: {download.data_folder()} (set INSDIF_DATA to change it).")


def describe_dataset(data: Dataset, entry: CatalogEntry | None) -> Iterator[Block]:
    n_examples, width = data.features.shape
    values = stored_values(data.features)
    per_example = data.sparse_labels.getnnz(axis=1)
    counts = data.sparse_labels.getnnz(axis=0)
    n_columns = len(data.schema.columns) if data.schema.columns else width
    split = f" ({data.n_train:,} train, {n_examples - data.n_train:,} test)" if data.n_train else ""
    storage = "sparse" if sparse.issparse(data.features) else "dense"
    filled = np.count_nonzero(values) / (n_examples * max(width, 1))
    missing = _missing_cells(data)
    facts = {
        "Examples": f"{n_examples:,}{split}",
        "Features": f"{n_columns:,}" + (f" ({width:,} once encoded)" if n_columns != width else ""),
        "Labels": f"{len(counts):,}",
        "Cardinality": f"{per_example.mean():.3f} labels an example",
        "Distinct label sets": f"{data.n_label_sets:,}",
        "With no or all labels": f"{(~rankable(data.sparse_labels)).sum():,}",
        "Missing values": f"{missing.sum():,}",
        "Storage": f"{storage}, {filled:.1%} non-zero",
    }
    if data.texts is not None:
        words = np.mean([len(text.split()) for text in data.texts])
        facts["Text"] = f"{words:,.0f} words an example, {(data.texts == '').sum():,} empty"
    if data.times is not None:
        facts["Times"] = time_span(data.times)
    if data.groups is not None:
        facts["Groups"] = f"{len(np.unique(data.groups)):,}"
    if n_copies := n_with_a_copy(Repeats.among(data.inputs).copies):
        facts["With a copy"] = f"{n_copies:,}"
    if not width:
        del facts["Features"], facts["Missing values"], facts["Storage"]
    yield Heading(data.name)
    if entry:
        yield Paragraph(f"{entry.about}. Credit: {entry.credit}.")
    yield Table.of_text(["Property", "Value"], list(map(list, facts.items())))
    yield from _columns(data, missing)
    shown = np.sort(np.argsort(-counts, stable=True)[:_MOST_LABELS])
    rows = [
        [data.label_names[at], f"{counts[at]:,}", f"{counts[at] / n_examples:.1%}"] for at in shown
    ]
    yield Table.of_text(["Label", "Examples", "Share"], rows, can_wrap=False)
    if len(shown) < len(counts):
        yield Paragraph(f"These are the {len(shown)} most frequent labels.")
    if data.notes:
        yield Paragraph(f"How it was read: {'; '.join(data.notes)}.")


def _missing_cells(data: Dataset) -> Indices:
    """Count them in each of the file's feature columns."""
    values = data.values
    if sparse.issparse(values):
        return np.bincount(values.indices[np.isnan(values.data)], minlength=values.shape[1])
    return np.isnan(values).sum(axis=0)


def _columns(data: Dataset, missing: Indices) -> Iterator[Block]:
    features = {column.name: (at, column) for at, column in enumerate(data.schema.columns or ())}
    rows = []
    for name, role in (data.roles or dict.fromkeys(features, "feature")).items():
        count = ""
        if role == "feature" and name in features:
            at, column = features[name]
            role = f"category, of {len(column.categories):,}" if column.categories else "number"
            role = column.description.partition(" ")[2] if column.kind else role
            count = f"{missing[at]:,}"
        rows.append([name, role, count])
    usual = []
    if len(rows) > _MOST_COLUMNS:
        usual = [row for row in rows if row[1] in ("number", "feature", "label")]
        rows = [row for row in rows if row[1] not in ("number", "feature", "label")]
    if rows:
        yield Table.of_text(["Column", "Role", "Missing"], rows[:_MOST_LABELS], can_wrap=False)
    if rows[_MOST_LABELS:]:
        yield Paragraph(f"These are the first {_MOST_LABELS} of {len(rows):,} such columns.")
    if rows and usual:
        yield Paragraph(f"The other {len(usual):,} columns are numbers or labels.")


def _whereabouts(entry: CatalogEntry) -> str:
    if entry.is_bundled:
        return "bundled"
    return "here" if download.is_at_hand(entry) else "to download"
