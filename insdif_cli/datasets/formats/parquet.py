"""Parquet files, whose size once unpacked is checked before they are unpacked."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from insdif_cli.datasets import limits
from insdif_cli.datasets.source import File, damage_reported

_KIND = "a Parquet file"
_PREFIX_ENCODED = "DELTA_BYTE_ARRAY"  # each string repeats the start of the one before it


def read_whole(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    with damage_reported(file.path, _KIND):
        source = parquet.ParquetFile(io.BytesIO(file.content))
        n_rows = source.metadata.num_rows
        limits.check_count(file.path, _n_values(source.metadata), limits.MAX_CELLS, "values")
        _check_size(file.path, io.BytesIO(file.content), n_rows)
        return _as_frame(source.read(), 0)


def read_batches(path: Path, batch_bytes: int) -> Iterator[pd.DataFrame]:
    from pyarrow import parquet

    with damage_reported(path, _KIND):
        source = parquet.ParquetFile(path, pre_buffer=False)
        skipped = 0
        batch_rows = max(1, batch_bytes // (64 * len(source.schema)))
        _check_size(path, path, batch_rows)
        for batch in source.iter_batches(batch_rows):
            yield _as_frame(batch, skipped)
            skipped += len(batch)


def _as_frame(table: Any, skipped: int) -> pd.DataFrame:
    # As plain columns, with none of pandas's own types, and whole numbers that stay whole.
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    frame = frame.drop(columns=[name for name in frame if name.startswith("__index_level_")])
    return frame.set_axis(range(skipped + 1, skipped + len(frame) + 1))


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
    unpacked, strings = 0, {}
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
