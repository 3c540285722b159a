"""Coverage in production: one look at a log, or a look after every period."""
