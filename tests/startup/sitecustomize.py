"""Python runs this first in each process that a test starts. It saves a second or two in each."""

import gc
import sys

# Python's default collects garbage hundreds of times during the imports alone.
gc.set_threshold(100_000)
# jsonschema, which every Jupyter program imports, would build a grammar that none of them needs.
sys.modules["rfc3987_syntax"] = None
