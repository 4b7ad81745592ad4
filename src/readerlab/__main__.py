import sys

from readerlab.cli import main

sys.exit(main())
