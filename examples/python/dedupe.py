from collections.abc import Iterable


def dedupe(items: Iterable[int]) -> list[int]:
    """Return the first occurrence of each item, in order."""
    return list(dict.fromkeys(items))
