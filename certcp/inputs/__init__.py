"""The one door: what users pass becomes exact numbers, columns, matrices and labels here."""
