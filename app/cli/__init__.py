"""The `trodden` command."""
