"""Search for the point where a monotone question turns true."""

from collections.abc import Callable


def least_true(holds: Callable[[int], bool], low: int, high: int, guess: int) -> int:
    """The least x in [low, high] for which `holds`, else high + 1. It must stay true from there.

    Strides double away from the guess and then halve, so a good guess costs two questions.
    """
    false, true = low - 1, high + 1
    probe, stride = min(max(guess, low), high), 1
    while false + 1 < true:
        if holds(probe):
            true, probe = probe, probe - stride
        else:
            false, probe = probe, probe + stride
        stride *= 2
        if not false < probe < true:
            probe = (false + true) // 2
    return true
