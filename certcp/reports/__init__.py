"""Results as text, JSON, pages and plots."""
