"""Checks that includes point only down the list of folders in docs/architecture.md."""

import re
import sys
from pathlib import Path

order = re.findall(r"(?m)^\| `src/(\w+)/` \|", Path("docs/architecture.md").read_text())
faults = [
    f"{path} includes from {folder}/, which is not below it in docs/architecture.md"
    for path in sorted(Path("src").glob("*/*.[ch]*"))
    for folder in re.findall(r'#include "(\w+)/', path.read_text())
    if (path.parent.parent / folder).is_dir()
    and folder not in order[order.index(path.parent.name) :]
]
sys.exit("\n".join(faults) or 0)
