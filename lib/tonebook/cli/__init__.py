"""The `tonebook` command."""
