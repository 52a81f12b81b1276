"""`python -m app.cli` is `trodden`."""

from app.cli.main import main

main()
