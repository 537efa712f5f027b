"""A name means one thing."""

import re
from collections import Counter

from tests.support import ROOT


def test_no_two_classes_share_a_name():
    sources = [*(ROOT / "pycore").rglob("*.py"), *(ROOT / "weka_bridge").rglob("*.py")]
    names = Counter(
        name
        for path in sources
        for name in re.findall(r"(?m)^class (\w+)", path.read_text("utf-8"))
    )
    assert names["Dataset"] == 1 and not [name for name, count in names.items() if count > 1]
