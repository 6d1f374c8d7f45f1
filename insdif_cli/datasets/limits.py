"""Sizes far above real use. Past them a file is refused before it can exhaust memory."""

from pathlib import Path

from insdif_cli.errors import InputError

MIB = 1 << 20
MAX_FEATURES = 50_000_000
MAX_LABELS = 5_000_000
MAX_CELLS = 4_000_000_000  # of a dense matrix
MAX_LINE = 64 * MIB
MAX_DOCUMENT = 16 * MIB  # a label file or a config
MAX_DOWNLOAD = 256 * MIB
MAX_RATIO = 200
ANY_RATIO_UP_TO = 128 * MIB


def check_count(path: Path, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{path} would have {count:,} {what}, above the limit of {limit:,}.")


def check_compression_ratio(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_RATIO_UP_TO, MAX_RATIO * packed):
        raise InputError(
            f"{path} unpacks to over {MAX_RATIO} times its compressed size, which is the limit. "
            "If the file is sound, save it uncompressed or sparse."
        )
