"""The order in which a `limit` takes cases, so that a few stand for all."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def spread(groups: Iterable[Iterable[T]], kind_of: Callable[[T], Hashable]) -> Iterator[T]:
    """Every item. The groups take turns, and each gives its first item of the kind that is rarest so far.

    The order does not depend on how many are taken, so a higher limit only adds to a lower one.
    A group is not read before its first turn.
    """
    taken: Counter[Hashable] = Counter()
    remaining: Iterable[dict[Hashable, deque[T]]] = (_by_kind(group, kind_of) for group in groups)
    while remaining:
        this_round, remaining = remaining, []
        for group in filter(None, this_round):
            kind = min(group, key=taken.__getitem__)
            taken[kind] += 1
            yield group[kind].popleft()
            if not group[kind]:
                del group[kind]
            remaining.append(group)


def first(items: Iterable[T], limit: int, begun: Iterable[str], name_of: Callable[[T], str]) -> list[T]:
    """So many items. Those that an earlier start has `begun` go first, so that the same limit resumes it."""
    if names := dict.fromkeys(begun):
        # They keep their order, unless there are too many: the first of them need not be spread.
        places = {name: place if len(names) <= limit else 0 for place, name in enumerate(names)}
        items = sorted(items, key=lambda item: places.get(name_of(item), len(names)))
    return list(islice(items, limit))


def scattered(items: Sequence[T]) -> list[T]:
    """Every item: the first, the middle one, those at the quarters, those at the eighths, and so on."""
    slots = 1 << len(items).bit_length()
    places = sorted(range(slots), key=lambda slot: f"{slots + slot:b}"[::-1])
    return [items[index] for index in dict.fromkeys(slot * len(items) // slots for slot in places) if items]


def _by_kind(items: Iterable[T], kind_of: Callable[[T], Hashable]) -> dict[Hashable, deque[T]]:
    kinds: dict[Hashable, deque[T]] = {}
    for item in items:
        kinds.setdefault(kind_of(item), deque()).append(item)
    return kinds
