"""The subcommands for logs."""
