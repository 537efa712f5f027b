"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@every_page
def test_examples_run(page, cli, tmp_path, monkeypatch):
    """A block whose first line is a comment with a file's name is saved under that name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WEKA_HOME", str(tmp_path / "wekafiles"))
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    names = {"__name__": "example"}
    for language, code in blocks:
        assert language in ("python", "sh", "toml", "text"), code
        if language == "toml" or re.match(r"# \w+\.py\n", code):
            (tmp_path / code.split()[1]).write_text(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            for line in re.findall(
                r"^(?:uv run )?weka-bridge (.*)", code.replace("\\\n", ""), re.M
            ):
                done = cli(*shlex.split(line, comments=True))
                assert done.status == 0, (line, done.err)


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
