"""`python -m propaganda_detection`, which is also what `accelerate launch -m` runs."""

import sys

from propaganda_detection.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
