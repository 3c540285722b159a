"""The level parser, judged by the standard library's own reading of a fraction."""

import math
import struct
from fractions import Fraction

from certcp.errors import InputError, LimitError
from certcp.inputs.levels import level
from certcp.inputs.numbers import rational, to_text

WORDS = ["0.", "/", "%", "e-", "E+", "inf", "nan", "_", " ", "999", "0" * 64, "\u0664", "\u2212"]


def seeds():
    texts = ["0.1", " 1 / 10", "10 %", "1e-9", "+.5E0", "1e-1000", "0." + "7" * 1000, "1/0", "-inf"]
    yield from (b"t" + text.encode() for text in texts)
    yield from (b"f" + struct.pack("d", x) for x in (1 - 0.9, 0.1 / 3, 5e-324, 1 - 2**-53))


def check(data):
    if data[:1] == b"f":
        (given,) = struct.unpack("d", data[1:9].ljust(8))
        if len(data) > 12:  # A few floats away from a simple fraction.
            top, bottom = int.from_bytes(data[1:4]) % 2**20, int.from_bytes(data[4:7]) % 2**20 + 1
            given = top / bottom + (data[7] % 17 - 8) * 2.0**-54
        meant = float_meaning(given)
    else:
        given = data[1:].decode(errors="surrogateescape")
        meant = text_meaning(given)
    is_level = meant is not None and 0 < meant < 1
    try:
        found = level(given, "alpha")
    except InputError:
        assert not is_level
        return "refused"
    except LimitError:
        assert not is_level or len(given) > 1000 or meant.denominator > 10**1000
        return "past a limit"
    assert is_level
    assert found == meant
    assert len(text := to_text(found)) > 4000 or rational(text, "alpha") == found
    return "accepted"


def float_meaning(value):
    if not math.isfinite(value):
        return None
    near = Fraction(value).limit_denominator(10**6)
    snaps = 0 < value < 1 and 0 < near < 1 and abs(near - Fraction(value)) <= Fraction(1, 2**52)
    typed = float(f"{value:.12g}") == value
    return near if snaps and not typed else Fraction(repr(value))


def text_meaning(text):
    text = text.strip()
    if not text.isascii() or "_" in text or set(text) & set("\x1c\x1d\x1e\x1f"):
        return None
    number, scale = (text[:-1], 100) if text.endswith("%") and "/" not in text else (text, 1)
    try:
        if abs(int(number.lower().partition("e")[2] or 0)) > 5000:
            return None
        return Fraction("/".join(part.strip() for part in number.split("/"))) / scale
    except (ValueError, ZeroDivisionError):
        return None
