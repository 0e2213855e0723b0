"""`python -m riskfront` is the `riskfront` command."""

from riskfront.cli.app import main

main()
