"""``python -m pigcore``."""

import sys

from pigcore.cli import main

if __name__ == "__main__":
    sys.exit(main())
