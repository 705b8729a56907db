"""Lets `python -m fastvec` run the command line."""

import sys

from fastvec.cli import main

sys.exit(main())
