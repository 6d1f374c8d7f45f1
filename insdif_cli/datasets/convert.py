"""Saving a data set in another format."""

from contextlib import nullcontext
from pathlib import Path

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.formats import detect as formats
from insdif_cli.datasets.formats.arff import mulan
from insdif_cli.datasets.hashing import content_hash
from insdif_cli.datasets.load import load
from insdif_cli.datasets.request import Request
from insdif_cli.datasets.source import COMPRESSIONS
from insdif_cli.errors import InputError, listing
from insdif_cli.files import atomic_writer, check_output, write_text


def save_dataset(data: Dataset, path: Path) -> list[Path]:
    """Write the format that the extension names, and check it by reading it back."""
    format_ = formats.by_suffix(path)
    if not format_ or not format_.write:
        suffixes = [each.suffixes[0] for each in formats.FORMATS.values() if each.write]
        raise InputError(
            f"{path} must end in one of {listing(suffixes)}, and then any .gz or .bz2."
        )
    if data.texts is not None:
        raise InputError(
            "Text becomes numbers within each training split, so it cannot be converted."
        )
    if data.observed is not None:
        raise InputError(
            "Unknown labels cannot be converted. To write them as off, give --blank-labels absent."
        )
    if data.candidates is not None:
        raise InputError(
            f"{format_.title} has no place for candidate labels. To convert only the true ones, "
            "give --train-on truth."
        )
    if path.exists():
        raise InputError(f"{path} exists. Remove it, or choose another name.")
    check_output(path, ())
    label_file = mulan.label_file_for(path)
    needs_label_file = format_ is formats.FORMATS["arff"]
    if needs_label_file and label_file.exists():
        if set(mulan.read_label_names(label_file)) != set(data.label_names):
            raise InputError(f"{label_file} exists and names other labels. Choose another name.")
        needs_label_file = False

    written = [path, label_file] if needs_label_file else [path]
    try:
        with atomic_writer(path) as raw:
            compression = COMPRESSIONS.get(path.suffix.lower())
            with compression.open(raw, "wb") if compression else nullcontext(raw) as stream:
                stream.writelines(line.encode() for line in format_.write(data))
        if needs_label_file:
            write_text(label_file, mulan.label_document(data.label_names))
        if _contents(load(path, None, Request())) != _contents(data):
            raise InputError(
                f"As {format_.title}, a column would read back renamed, or be dropped as "
                f"an identifier, so {path} was not written. LibSVM can hold any column."
            )
    except BaseException:
        for each in written:
            each.unlink(missing_ok=True)
        raise
    return written


def _contents(data: Dataset) -> tuple[object, ...]:
    return content_hash(data), data.n_train, data.feature_names, data.label_names
