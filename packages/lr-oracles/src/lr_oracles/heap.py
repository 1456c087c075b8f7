"""A binary min-heap of (key, item), in two arrays whose first `size` entries it fills."""

from lr_instances.arrays import Floats, Ints

from .jit import kernel


@kernel
def push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """Add an entry, and return the new size."""
    at = size
    while at > 0 and key < keys[(at - 1) >> 1]:
        parent = (at - 1) >> 1
        keys[at], items[at] = keys[parent], items[parent]
        at = parent
    keys[at], items[at] = key, item
    return size + 1


@kernel
def pop(keys: Floats, items: Ints, size: int) -> int:
    """Remove the least entry, which is at index 0, and return the new size."""
    size -= 1
    key, item = keys[size], items[size]
    at, child = 0, 1
    while child < size:
        child += keys[child + 1] < keys[child]
        if key <= keys[child]:
            break
        keys[at], items[at] = keys[child], items[child]
        at, child = child, 2 * child + 1
    keys[at], items[at] = key, item
    return size
