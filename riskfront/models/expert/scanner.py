"""A cursor over typed text that knows its line, and takes names as loosely as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NoReturn

from riskfront.errors import RiskfrontError

QUOTES = "\"'`“”‘’„«»"
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2}(?!\d))?"
SPACE = re.compile(r"\s*")
# A name ends where neither a word nor a number goes on.
GOES_ON = re.compile(r"\w|\.\d")
ALIKE = str.maketrans({"_": " ", "\xa0": " ", "\t": " ", "−": "-", "–": "-", "’": "'", "‘": "'"})


def _loose(text: str) -> str:
    """Drop the differences that people don't mean, and keep every position."""
    return "".join(letter.lower()[0] for letter in text).translate(ALIKE)


class Scanner:
    """Each `take` moves past what it finds, or stays where it is and gives None."""

    def __init__(self, text: str) -> None:
        lines = unicodedata.normalize("NFC", text).removeprefix("\ufeff").splitlines()
        self.text = "\n".join(lines)
        self.loose = _loose(self.text)
        self.position = 0

    @property
    def _next(self) -> int:
        """Where the next thing starts."""
        space = SPACE.match(self.text, self.position)
        return space.end() if space else self.position

    @property
    def finished(self) -> bool:
        return self._next == len(self.text)

    def take(self, pattern: str) -> str | None:
        """Take a lower-case pattern, in which a space stands for any white space."""
        whole = "(?:" + pattern.replace(" ", r"\s+") + r")(?!(?<=[^\W\d])[^\W\d])"
        found = re.compile(whole).match(self.loose, self._next)
        if not found:
            return None
        self.position = found.end()
        return " ".join(found[0].split())

    def take_name(self, names: Iterable[str]) -> str | None:
        """Take the longest of `names` that comes next, in quotes or not."""
        first = self._next
        starts = [first, first + 1] if self.text[first : first + 1] in QUOTES else [first]
        found = []
        for name in names:
            typed = unicodedata.normalize("NFC", name)
            for start in starts:
                end = start + len(typed)
                ends_well = not GOES_ON.match(self.text, end)
                if start > first:
                    ends_well = end < len(self.text) and self.text[end] in QUOTES
                if typed and ends_well and self.loose.startswith(_loose(typed), start):
                    found.append((end + start - first, self.text.startswith(typed, start), name))
        if not found:
            return None
        self.position, _, name = max(found)
        return name

    def number(self) -> float:
        start = self.position
        text = self.take(NUMBER)
        if text is None or abs(float(text)) > 1e100:
            self.position = start
            self.fail("expected a number")
        if re.match(r"[,' ]\d|\s*%|[^\W\d]", self.loose[self.position :].partition("\n")[0]):
            self.position = start
            self.fail("write the number as the model reads it, such as 10000 or 0.15")
        return float(text)

    def fail(self, problem: str, names: Iterable[str] = ()) -> NoReturn:
        """Refuse the text here, and offer the nearest of `names`."""
        start = self.position if self.finished else self._next
        rest = self.text[start:].partition("\n")[0].strip()
        line = self.text.count("\n", 0, start) + 1
        place = f"at {rest[:40]!r}" if rest else "at the end"
        near = get_close_matches(rest.split()[0].strip(QUOTES), list(names), 1) if rest else []
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise RiskfrontError(f"the rules, line {line}, {place}: {problem}{hint}")
