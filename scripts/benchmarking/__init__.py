"""The parts of the benchmarks that run a whole office."""

import sys
from pathlib import Path

# The slow link is the tests' fault proxy.
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
