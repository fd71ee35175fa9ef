"""Which spellings in a column are one word. A spelling is a slip only if it is rare."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from excelnn.lesson import Remark
from excelnn.phrases import folded, listed

_RARE = 5  # times rarer than the usual spelling
_LOOSE = re.compile(r"[\u0300-\u036f]|^['\"]+|[.,;:!'\"]+$|(?<=[^\W\d])[ _-](?=[^\W\d])")


def _alike(counts: Counter[str]) -> list[list[str]]:
    """Spellings that differ only in case, accents, spaces or stray marks; the commonest of each first."""
    groups = defaultdict(list)
    for word, _ in counts.most_common():
        groups[_LOOSE.sub("", unicodedata.normalize("NFD", folded(word)))].append(word)
    return [group for group in groups.values() if len(group) > 1]


def find_slips(counts: Counter[str]) -> dict[str, str]:
    """What each slip stands for."""
    slips = {}
    for group in _alike(counts):
        common = [word for word in group if counts[word] > max(1, counts[group[0]] / _RARE)] or group[:1]
        # Where AA and Aa are both common, case has a meaning, and even a rare aa is no slip.
        case_counts = len(set(map(folded, common))) < len(common)
        for word in group[len(common) :]:
            if not (case_counts and folded(word) == folded(group[0])):
                slips[word] = next((each for each in common if word.startswith(each)), group[0])
    return slips


def kept_apart(columns: Iterable[Iterable[str]]) -> list[Remark]:
    """A remark, if some words of a column may have been meant as one."""
    groups = [" / ".join(group) for words in columns for group in _alike(Counter(words))]
    return [Remark("kept_apart", {"words": listed(groups, 8)})] if groups else []
