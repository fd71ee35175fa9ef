"""From a sentence to its words or letters."""

import re
import unicodedata

from excelnn.phrases import printable
from excelnn.sources.data.options import Split

SPACE = "␣"  # among letters, where it could not be seen

# Chinese, Japanese and Thai have no spaces between their words.
UNSPACED = "[\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
GAP = re.compile(f"(?<={UNSPACED}) (?={UNSPACED})")
_LETTERS_TO_A_WORD = 4  # in such a script, more between two spaces are a phrase


def usual_split(text: str) -> Split:
    unspaced, gaps = len(re.findall(UNSPACED, text)), len(GAP.findall(text))
    phrases = gaps + len(text.strip().splitlines())
    is_unspaced = 2 * unspaced > sum(map(str.isalpha, text))
    return "letters" if is_unspaced and (not gaps or unspaced >= _LETTERS_TO_A_WORD * phrases) else "words"


def pieces(sentence: str, split: Split) -> tuple[str, ...]:
    """Just as they are written. A letter keeps its accents."""
    text = printable(sentence)
    if split == "words":
        return tuple(text.split())
    letters: list[str] = []
    for letter in GAP.sub("", text).replace(" ", SPACE):
        is_accent = letters and unicodedata.category(letter).startswith("M")
        letters.append(letters.pop() + letter if is_accent else letter)
    return tuple(letters)
