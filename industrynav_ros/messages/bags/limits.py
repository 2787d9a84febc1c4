"""How much reading a bag may cost. A few compressed bytes can claim to be any amount."""

MAX_RECORD_BYTES = 256 * 2**20
"""Of a message or an MCAP chunk, unpacked."""
MAX_TOPICS = 5000
MAX_NAME = 1000
"""Characters of a topic's name or type."""
MAX_EXPANSION = 1000
"""Beyond FREE_BYTES, how many times the size of its files a bag may unpack to."""
FREE_BYTES = 2**30
RECORD_COST = 1024
"""What each record counts for beside its bytes, since millions of empty ones take time too."""


class PastLimitError(ValueError):
    """Its message follows the name of the file."""


class Allowance:
    """What is left for one pass through a bag."""

    def __init__(self, stored_bytes: int) -> None:
        self._left = FREE_BYTES + MAX_EXPANSION * stored_bytes

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise PastLimitError(
                f"it unpacks to more than the limit of {MAX_EXPANSION:,} times its size. If it is sound, "
                "store it uncompressed with `ros2 bag convert`."
            )

    def admit(self, record: bytes) -> bytes:
        """Whoever reads a record asks for one byte more than the limit, and passes it here."""
        if len(record) > MAX_RECORD_BYTES:
            raise PastLimitError(f"a message or chunk is past the limit of {MAX_RECORD_BYTES >> 20} MB.")
        self.spend(len(record) + RECORD_COST)
        return record
