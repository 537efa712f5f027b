"""One line of ARFF as tokens. A token keeps its quotes, so '?' differs from ?."""

import re

from pycore.errors import Refusal

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_WORD = r"""[^\x00- ,'"%{}]++"""
_TOKEN = re.compile(rf"""{_WORD}|{_QUOTED}|%.*|[{{}}]|['"].*""")
_TOKEN_OR_EMPTY = re.compile(rf"{_TOKEN.pattern}|(?:^|(?<=,))(?=[\x00- ]*+,)")
_VALUE = re.compile(rf"{_WORD}|{_QUOTED}")
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)")
_CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_NEEDS_QUOTES = re.compile(r"""[\x00- ,'"%{}\\]|^\??$""")
_ESCAPES = {char: "\\" + char for char in "\\'\"%"} | {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES | {"\0": "\\000"})
_LATIN_TABLE = _ESCAPE_TABLE | {code: f"\\{code:o}" for code in range(128, 256)}


def quote(text: str) -> str:
    """The text as one ARFF token, quoted only where Weka would quote it."""
    return f"'{text.translate(_ESCAPE_TABLE)}'" if _NEEDS_QUOTES.search(text) else text


def portable(text: str) -> str:
    """`quote`, but with Latin-1's letters as octal escapes, which Weka reads in any encoding."""
    if text.isascii() or max(text) > "\xff":
        return quote(text)
    return f"'{text.translate(_LATIN_TABLE)}'"


def split(line: str, *, keep_empty: bool = False) -> list[str]:
    """Commas and spaces both separate. `keep_empty` gives "" where a comma follows no value."""
    tokens = (_TOKEN_OR_EMPTY if keep_empty else _TOKEN).findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    elif tokens and tokens[-1].startswith(("'", '"')) and not is_value(tokens[-1]):
        raise Refusal(
            "a quote is never closed. Put a value that holds one in quotes, as in 'O\\'Brien'."
        )
    return tokens


def is_value(token: str) -> bool:
    """Whether this is exactly one word or one quoted text."""
    return _VALUE.fullmatch(token) is not None


def unquote(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return _ESCAPE.sub(_unescape, token[1:-1]) if "\\" in token else token[1:-1]


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)
