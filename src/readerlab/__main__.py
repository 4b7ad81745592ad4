"""python -m readerlab"""

from readerlab.cli import run

run()
