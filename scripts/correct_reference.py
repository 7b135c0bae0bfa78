"""Copies the reference groups to a folder, with the corrections of reference-corrections.json.

usage: correct_reference.py REFERENCE_FOLDER NEW_FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

CORRECTIONS = Path(__file__).with_name("reference-corrections.json")


def correct(case: dict[str, Any], correction: dict[str, Any]) -> None:
    print(f"Corrected {correction['group']}/{case['name']}: {correction['why']}")
    case["tolerance"] = case.get("tolerance", {}) | correction.get("tolerance", {})
    pairs = case["expect"]["coefficients"] | case["expect"].get("effects", {})
    for place, figure in enumerate(("estimate", "std_error")):
        for name, value in correction.get(figure, {}).items():
            pairs[name][place] = value


def main(source: Path, target: Path) -> None:
    corrections = json.loads(CORRECTIONS.read_text())
    for path in source.glob("*.json"):
        cases = json.loads(path.read_text())
        for case in cases:
            case["args"] = [
                str(source / word) if "/" in word and (source / word).is_file() else word
                for word in case["args"]
            ]
            for correction in corrections:
                if (correction["group"], correction["case"]) == (path.stem, case["name"]):
                    correct(case, correction)
        (target / path.name).write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
