"""Which test performs which "try this" line."""

import ast
from pathlib import Path

from excelnn.words import load_words

WORDS = load_words()


def claims(*keys, saying=()):
    """Name the lines that a test tries out, and the words of the first that it takes literally."""
    assert [key for key in keys if key not in WORDS] == []
    assert [words for words in saying if words not in WORDS(keys[0])] == []
    return lambda test: test


def claimed():
    """From the text of all tests, so that it holds whichever of them are run."""
    trees = (ast.parse(path.read_text("utf-8")) for path in Path(__file__).parents[1].rglob("test_*.py"))
    calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
    return {key.value for call in calls if getattr(call.func, "id", "") == "claims" for key in call.args}
