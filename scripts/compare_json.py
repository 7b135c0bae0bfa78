"""Fail unless two JSON files agree, with numbers equal but for rounding."""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path


def differences(left: object, right: object, place: str) -> Iterator[str]:
    if isinstance(left, dict) and isinstance(right, dict) and left.keys() == right.keys():
        for key in left:
            yield from differences(left[key], right[key], f"{place}.{key}")
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for index, item in enumerate(left):
            yield from differences(item, right[index], f"{place}[{index}]")
    elif isinstance(left, float) and isinstance(right, float):
        if not math.isclose(left, right, rel_tol=1e-7, abs_tol=1e-10):
            yield f"{place}: {left} and {right}"
    elif left != right:
        yield f"{place}: {left} and {right}"


def main() -> int:
    left, right = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
    found = list(differences(left, right, ""))
    for difference in found:
        print(difference)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
