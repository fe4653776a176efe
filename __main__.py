"""`python -m paretoscope` is the `paretoscope` command."""

from paretoscope.app.cli import main

main()
