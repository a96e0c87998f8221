"""Three ways to meter a client's packets (O-12). Times are monotonic seconds."""
from collections import deque


class Meter:
    """Allows `rate` packets a second, and tracks how long an excess has lasted."""

    CALM = 1.5  # seconds without excess that end a flood

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.excess = 0
        self.excess_since = self.excess_at = float("-inf")

    def take(self, now: float) -> bool:
        """Counts one packet if the rate allows it."""
        raise NotImplementedError

    def refund(self) -> None:
        """Undoes the last successful `take`."""
        raise NotImplementedError

    def note_excess(self, now: float) -> float:
        """Records a packet over the rate and returns the age of the flood that it is part of."""
        if now - self.excess_at > self.CALM:
            self.excess_since, self.excess = now, 0
        self.excess_at = now
        self.excess += 1
        return now - self.excess_since


class FixedWindow(Meter):
    started = float("-inf")
    count = 0

    def take(self, now: float) -> bool:
        if now - self.started >= 1:
            self.started, self.count = now, 0
        if self.count >= self.rate:
            return False
        self.count += 1
        return True

    def refund(self) -> None:
        self.count -= 1


class SlidingWindow(Meter):
    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self.times: deque[float] = deque()

    def take(self, now: float) -> bool:
        while self.times and now - self.times[0] >= 1:
            self.times.popleft()
        if len(self.times) >= self.rate:
            return False
        self.times.append(now)
        return True

    def refund(self) -> None:
        self.times.pop()


class TokenBucket(Meter):
    filled_at = float("-inf")
    tokens = 0.0

    def take(self, now: float) -> bool:
        self.tokens = min(self.rate, self.tokens + (now - self.filled_at) * self.rate)
        self.filled_at = now
        if self.tokens < 1:
            return False
        self.tokens -= 1
        return True

    def refund(self) -> None:
        self.tokens += 1
