"""Parquet files, whose size once unpacked is checked before they are unpacked."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats.tabular.frames import read_tables
from insdif_cli.datasets.formats.tabular.joining import Table
from insdif_cli.datasets.formats.tabular.layout import loose
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import File, damage_reported

_KIND = "a Parquet file"
_PREFIX_ENCODED = "DELTA_BYTE_ARRAY"  # each string repeats the start of the one before it


def read(files: list[File], options: Request) -> Dataset:
    return read_tables(tables_of(files, options), options)


def tables_of(files: list[File], options: Request) -> list[Table]:
    named = {*map(loose, [*options.named_columns, *(options.ignore_columns or ())])}
    tables = []
    for file in files:
        frame = _whole(file) if file.frame is None else file.frame
        metadata = frame.attrs
        frame.attrs = {}  # or pandas would copy them with every column
        # pandas stores a named index as columns. They are data only where they are asked for.
        index = [name for name in metadata["index"] if loose(name) not in named]
        notes = [f"dropped {name!r} as a saved row index" for name in index]
        table = Table(
            file.path,
            frame.drop(columns=index),
            notes=() if options.features is not None else (*notes,),
        )
        names = metadata["classes"].get(loose(options.tags_column or ""))
        tables.append(table._replace(tag_names=names))
    return tables


def _whole(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    with damage_reported(file.path, _KIND):
        source = parquet.ParquetFile(io.BytesIO(file.content), page_checksum_verification=True)
        n_rows = source.metadata.num_rows
        limits.check_count(file.path, _n_values(source.metadata), limits.MAX_CELLS, "values")
        _check_size(file.path, io.BytesIO(file.content), n_rows)
        return _as_frame(source.read(), source.schema_arrow, 0)


def read_batches(path: Path, batch_bytes: int) -> Iterator[pd.DataFrame]:
    from pyarrow import parquet

    with damage_reported(path, _KIND):
        source = parquet.ParquetFile(path, pre_buffer=False, page_checksum_verification=True)
        skipped = 0
        batch_rows = max(1, batch_bytes // (64 * len(source.schema)))
        _check_size(path, path, batch_rows)
        for batch in source.iter_batches(batch_rows):
            yield _as_frame(batch, source.schema_arrow, skipped)
            skipped += len(batch)


def _as_frame(table: Any, schema: Any, skipped: int) -> pd.DataFrame:
    # As plain columns, with none of pandas's own types, and whole numbers that stay whole.
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    frame = frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])
    frame = frame.set_axis(range(skipped + 1, skipped + len(frame) + 1))
    index = (schema.pandas_metadata or {}).get("index_columns", ())
    described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = described.get("info", {}).get("features") or {}
    frame.attrs["index"] = [name for name in index if isinstance(name, str) and name in frame]
    frame.attrs["classes"] = {loose(name): _classes(each) for name, each in features.items()}
    return frame


def _classes(feature: Any) -> list[str] | None:
    """Return the names of a Hugging Face ClassLabel, or of a list of them."""
    if isinstance(feature, list) and feature:
        return _classes(feature[0])
    if not isinstance(feature, dict):
        return None
    if feature.get("_type") == "ClassLabel":
        return list(map(str, feature.get("names") or ()))
    return _classes(feature.get("feature"))


def _chunks(metadata: Any, column: int) -> list[Any]:
    return [metadata.row_group(at).column(column) for at in range(metadata.num_row_groups)]


def _n_values(metadata: Any) -> int:
    columns = range(metadata.num_columns)
    return sum(chunk.num_values for column in columns for chunk in _chunks(metadata, column))


def _check_size(path: Path, source: Any, rows_at_once: int) -> None:
    """Refuse the file if that many of its rows would unpack to more than the limit."""
    from pyarrow import parquet

    metadata = parquet.read_metadata(source)
    packed = path.stat().st_size
    share = min(1, rows_at_once / max(1, metadata.num_rows))
    columns = {metadata.schema.column(at).path: at for at in range(metadata.num_columns)}
    unpacked = 0
    strings = {}
    for name, at in columns.items():
        column = metadata.schema.column(at)
        chunks = _chunks(metadata, at)
        for chunk in chunks:  # a run of one value packs into next to nothing
            unpacked += max(chunk.total_uncompressed_size, chunk.num_values * max(1, column.length))
        if column.physical_type == "BYTE_ARRAY":
            strings[name] = chunks
    limits.check_compression_ratio(path, packed, int(share * unpacked))

    total = 0
    for name, chunks in strings.items():
        # A string that a dictionary repeats is counted, and not copied. Other repeats cannot be
        # seen without copying, so they are read a few rows at a time.
        as_dictionary = not any(_is_delta(chunk) for chunk in chunks)
        step = rows_at_once
        if any(_PREFIX_ENCODED in chunk.encodings for chunk in chunks):
            longest = max(chunk.total_uncompressed_size for chunk in chunks)
            step = min(step, limits.ANY_RATIO_UP_TO // longest)
        reader = parquet.ParquetFile(source, read_dictionary=[name] if as_dictionary else None)
        for batch in reader.iter_batches(max(1, step), columns=[name]):
            total += sum(map(_text_bytes, batch.columns))
            limits.check_compression_ratio(path, packed, int(share * total))


def _is_delta(chunk: Any) -> bool:
    return any(name.startswith("DELTA") for name in chunk.encodings)


def _text_bytes(array: Any) -> int:
    """Return the bytes that the array's strings take, with every repeat written out."""
    from pyarrow import compute, types

    if types.is_dictionary(array.type):
        lengths = compute.binary_length(array.dictionary).take(array.indices)
        return int(compute.sum(lengths).as_py() or 0)
    if types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if types.is_nested(array.type) else int(array.nbytes)
