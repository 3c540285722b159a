"""Answers as text, JSON and pages. Nothing here knows a particular guarantee."""
