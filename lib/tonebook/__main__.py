"""`python -m tonebook` is the `tonebook` command."""

from tonebook.cli.main import main

main()
