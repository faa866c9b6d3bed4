import sys

from cuvalence.cli.main import main

sys.exit(main())
