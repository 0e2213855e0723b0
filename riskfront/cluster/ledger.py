"""The books of one `map`: which items wait, which are out, which are late. No Ray in here."""

from collections import Counter, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from riskfront.errors import UnavailableError

LATE_FACTOR = 3
LATE_MARGIN_SECONDS = 0.1
UNTIMED_ITEM_SECONDS = 5.0
MOST_LOSSES = 4


@dataclass(frozen=True)
class Batch:
    positions: list[int]
    sent: float
    lagging: bool
    is_copy: bool


class Ledger:
    """Items are pure, so any of them may be done twice. The first result counts."""

    def __init__(self, items: int) -> None:
        self.results: dict[int, Any] = {}
        self.out: dict[Hashable, Batch] = {}
        self._items = items
        self._waiting = deque(range(items))
        self._losses: Counter[int] = Counter()
        self._item_seconds: float | None = None

    @property
    def is_done(self) -> bool:
        return len(self.results) == self._items

    def assign(self, taker: Hashable, actors: int, lagging: bool, now: float) -> list[int]:
        """Give an idle actor its next batch, if there is any.

        Batches shrink as the queue does: few calls at first, and an even finish.
        """
        is_copy = not self._waiting
        if not is_copy:
            size = 1 if lagging else max(1, len(self._waiting) // (2 * actors))
            positions = [self._waiting.popleft() for _ in range(size)]
        else:
            positions = self._late(now)[-1:]
        if positions:
            self.out[taker] = Batch(positions, now, lagging, is_copy)
        return positions

    def was_beaten(self, taker: Hashable) -> bool:
        """Say whether others have done the whole of a batch that this actor had first."""
        batch = self.out[taker]
        return not batch.is_copy and self.results.keys() >= set(batch.positions)

    def settle(self, taker: Hashable, results: Sequence[Any], seconds: float) -> None:
        positions = self.out.pop(taker).positions
        for position, result in zip(positions, results, strict=True):
            self.results.setdefault(position, result)
        self._item_seconds = max(self._item_seconds or 0, seconds / len(positions))

    def lose(self, taker: Hashable) -> None:
        """Queue again what a dead actor held. An item that keeps killing actors ends the run."""
        lost = self.out.pop(taker).positions
        elsewhere = {position for batch in self.out.values() for position in batch.positions}
        for position in set(lost) - elsewhere - self.results.keys():
            self._waiting.append(position)
            self._losses[position] += 1
            if self._losses[position] >= MOST_LOSSES:
                raise UnavailableError(
                    f"{MOST_LOSSES} actors died on the same work, perhaps for lack of memory: "
                    "try fewer --workers"
                )

    def _late(self, now: float) -> list[int]:
        """List the unfinished items that no actor can be expected to bring back soon."""
        each = UNTIMED_ITEM_SECONDS if self._item_seconds is None else self._item_seconds
        late, expected = set[int](), set[int]()
        for batch in self.out.values():
            allowed = LATE_FACTOR * each * len(batch.positions) + LATE_MARGIN_SECONDS
            overdue = batch.lagging or now - batch.sent > allowed
            (late if overdue else expected).update(batch.positions)
        return sorted(late - expected - self.results.keys())
