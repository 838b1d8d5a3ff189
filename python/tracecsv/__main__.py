"""python -m tracecsv: the program, for an environment whose scripts are not on the PATH."""

import os
import sys

from ._program import find_program

os.execv(find_program(), ["tracecsv", *sys.argv[1:]])
