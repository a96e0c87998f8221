#!/usr/bin/env python3
"""An example relay for Protocol V2. With no switch it obeys every MUST and SHOULD; see --help."""
from pyrelay.cli import main

if __name__ == "__main__":
    main()
