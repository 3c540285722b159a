"""Split conformal prediction. Larger scores conform less; a score <= the threshold is accepted."""
