import sys

from proof.mutation import main

sys.exit(main(sys.argv[1:]))
