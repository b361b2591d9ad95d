"""What a person can do on the laptop."""

import sys

# httpx loads its own command line wherever Rich is installed: 5 MB that nothing here uses.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
