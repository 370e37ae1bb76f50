"""Every speed figure of docs/performance.md: `python -m benchmarks`, on an idle machine."""

import subprocess
import sys

if __name__ == "__main__":
    for name in ("preservation", "scale", "detection", "reading", "widgets"):
        # A process each, so that none finds another's caches or memory.
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
