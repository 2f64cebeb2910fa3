"""What beamcount refuses. docs/guarantees.md states these to users."""

MIB = 2**20

# A token or a record is the most that has to be in memory whole.
MAX_TOKEN_BYTES = 64 * MIB
MAX_RECORD_BYTES = 256 * MIB
MAX_N = 100
MAX_SHARDS = 100_000  # Five digits keep name order and key order the same.

# How far a quoted keyword may run across lines. A reader looks this far before it cuts a file.
MAX_WRAPPED_CELL_BYTES = 8192


def too_long(what: str, limit: int) -> str:
    return f"{what} is longer than the limit of {limit // MIB} MiB"
