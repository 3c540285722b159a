"""Every field that can turn a verdict is printed or pinned, in every kind.

A field can turn a verdict if some other value of it makes a true claim false. It is pinned if no
other value leaves the claim true, and printed if each that does changes the checker's words.
"""

import json
from collections import defaultdict
from fractions import Fraction

import pytest

from certcp import checker
from tests.certificates import variants

SEEDS = list(variants.seeds())
SEEDS += [
    x for x in variants.stored() if x not in SEEDS and len(x[0]) < 600 and b"0000" not in x[0]
]
ROWS = {
    "rank_table": {"n", "rank", "breakpoints"},
    "size_table": {"order", "n"},
    "reach_table": {"n", "coverage", "confidence"},
    "online_run": {"scores", "thresholds"},
}
"""Lists that are the claim's own data, as a data file is. The words speak of them as a whole."""


def others(name, old):
    """Other values of its type: near ones, far ones, and every word that such a field may hold."""
    try:
        x = Fraction(old)
    except ValueError:
        return [y for y in variants.CHOICES.get(name, ["inf", "-inf", "0", "1"]) if y != old]
    near = [x + 1, x - 1, 2 * x, x / 2, x * Fraction(999, 1000), x * Fraction(1001, 1000)]
    far = [0, 1, 2, 1000, Fraction(1, 10**9), Fraction(1, 2), Fraction(999, 1000)]
    return [str(y) for y in dict.fromkeys(near + far) if y != x]


def outcome(document, data):
    try:
        return checker.check(json.dumps(document).encode(), data)[1]
    except checker.Rejected as error:
        return error.status


def hidden_fields(seeds):
    turns, silent = set(), defaultdict(list)
    for text, data in seeds:
        document = json.loads(text)
        words, rows = outcome(document, data), ROWS.get(document["claim"]["kind"], ())
        for node, key, name in list(variants.spots(document["claim"], "")):
            old = node[key]
            if not isinstance(old, str) or (isinstance(node, list) and name in rows):
                continue
            for new in [*others(name, old), None]:
                if new is not None:
                    node[key] = new
                elif isinstance(node, dict):
                    del node[key]
                else:
                    continue
                found = outcome(document, data)
                if found == 1:
                    turns.add(name)
                elif found == words:
                    silent[name].append((old, new))
            node[key] = old
    return {name: changes[0] for name, changes in silent.items() if name in turns}


def of_kind(kind):
    return [pair for pair in SEEDS if json.loads(pair[0])["claim"]["kind"] == kind]


@pytest.mark.parametrize("kind", checker.KINDS)
def test_no_field_turns_a_verdict_unseen(kind):
    assert of_kind(kind)
    assert hidden_fields(of_kind(kind)) == {}


def test_a_level_that_is_left_out_of_the_words_is_found(monkeypatch):
    shown = checker.Fields.words
    monkeypatch.setattr(
        checker.Fields, "words", lambda x, *names: shown(x, *(y for y in names if y != "delta"))
    )
    monkeypatch.setattr(checker, "how_sure", lambda delta: "")
    assert "delta" in hidden_fields(of_kind("rank"))
