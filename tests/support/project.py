"""Where the tests find the sources and the built programs."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("VOXELSMITH_BIN", ROOT / "build/release/bin"))
