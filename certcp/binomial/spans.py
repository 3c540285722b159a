"""Many whole numbers, held as an array or, if they form one, as a range."""

import numpy as np

from certcp.inputs.columns import Ints


def span(sizes: Ints | range) -> tuple[int, int]:
    """The smallest and the largest of some sizes."""
    if isinstance(sizes, range):
        return min(sizes[0], sizes[-1]), max(sizes[0], sizes[-1])
    return int(sizes.min()), int(sizes.max())


def as_array(sizes: Ints | range) -> Ints:
    if not isinstance(sizes, range):
        return sizes
    if sizes.step == 1:
        return np.arange(sizes.start, sizes.stop, dtype=np.int64)
    # np.arange works out its length in floats, which goes wrong for large steps.
    step = sizes.step if len(sizes) > 1 else 0
    return sizes.start + step * np.arange(len(sizes), dtype=np.int64)
