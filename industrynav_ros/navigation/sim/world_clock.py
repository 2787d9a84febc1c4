"""The simulated clock that stamps messages."""


class WorldClock:
    """Nanoseconds that only ever rise, across episodes too, since ROS tools discard all on a rewind."""

    def __init__(self) -> None:
        self._now = 0

    def start_episode(self) -> int:
        return self.advance(1.0)

    def advance(self, seconds: float) -> int:
        self._now += round(seconds * 1e9)
        return self._now
