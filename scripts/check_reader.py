"""Hold our ARFF reader to Weka's on every file under a folder.

    python scripts/check_reader.py FOLDER

It compares the header, the cells and the weights, and fails if any differ.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.reference.weka_reader import difference, read_in_weka
from weka_bridge import InputError, read
from weka_bridge.jvm.calls import WekaError


def outcome(path: Path) -> tuple[str, str]:
    try:
        wekas = read_in_weka(path)
    except WekaError:
        wekas = None
    try:
        ours = read(path)
    except InputError as error:
        return ("both refuse", "") if wekas is None else ("only Weka reads", str(error))
    if wekas is None:
        return "only we read", f"{path} {' '.join(ours.notes)}"
    found = difference(ours, wekas)
    return ("differ", f"{path}: {found}") if found else ("equal", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    counts: Counter[str] = Counter()
    for path in sorted([*folder.rglob("*.arff"), *folder.rglob("*.arff.gz")]):
        result, detail = outcome(path)
        counts[result] += 1
        if detail:
            print(f"{result}: {detail}", file=sys.stderr)
    print(dict(counts))
    return 1 if counts["differ"] else 0


if __name__ == "__main__":
    sys.exit(main())
