"""Judging a deployed calibration."""
