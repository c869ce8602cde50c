import sys

from .compiler import main

sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
