"""Without a monotone loss, the first candidate that passes can lose everything.

Topic: What fails.

Statement: Take 4 rows and 4 candidates, where candidate j loses 1 on row j and nothing on the
others. At alpha = 1/4, the first candidate with (total + 1) / (n + 1) <= alpha has the expected
loss 1.

Assumptions: The four rows are in random order, so they are exchangeable.

Proof: The only candidate with a total of 0 is that of the row that was left out, which it loses on.

Checked: The whole example, exactly; certcp refuses it.
"""

import numpy as np
import pytest

from certcp import InputError, risk


def test_the_rule_always_loses_and_is_refused():
    for new, row in enumerate(losses := np.eye(4, dtype=int)):
        seen = np.delete(losses, new, axis=0)
        assert row[np.argmax(seen.sum(axis=0) + 1 <= 1)] == 1
        with pytest.raises(InputError, match="monotone"):
            risk.control(seen, "1/4")
