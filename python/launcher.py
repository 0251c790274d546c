#!python
"""Installed as `hingewood`: becomes the command, which lies beside the libraries that it needs."""

import os
import sys
from importlib.util import find_spec

# Importing the package would load scikit-learn, which takes longer than most commands.
package = find_spec("hingewood")
for folder in (package and package.submodule_search_locations) or []:
    if os.access(command := f"{folder}/bin/hingewood", os.X_OK):
        os.execv(command, sys.argv)
sys.exit("hingewood: the package has lost its command; install it again with pip")
