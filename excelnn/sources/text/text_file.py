"""A file of text, as sentences."""

from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import reading
from excelnn.lesson import Remark
from excelnn.phrases import printable
from excelnn.sources.data.delimited import encoding_of, is_a_guess
from excelnn.sources.data.options import DataOptions
from excelnn.sources.text.corpus import Corpus
from excelnn.sources.text.sentences import sentences_of, unwrapped
from excelnn.sources.text.splitting import pieces, usual_split

SUFFIXES = (".txt", ".text", ".md", "")
_POSITIONS = 16  # unless the lesson says otherwise: the sheets of a longer sentence are hard to read


def read_text(path: Path, options: DataOptions, *, padded: bool = False) -> Corpus:
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise ExcelnnError(f"{path} is not a text file, and a model of words needs one. Save it as .txt.")
    with reading(path):
        limits.within(
            path.stat().st_size, limits.TEXT_BYTES, f"Bytes in {path}", "Use a short text, such as a poem."
        )
        encoding = encoding_of(path, "plain text", "Save it as .txt, with encoding UTF-8.")
        lines, joins = unwrapped(list(map(printable, path.read_text(encoding, "replace").splitlines())))
    if not (found := sentences_of(lines)):
        raise ExcelnnError(
            f"{path} is empty, or has only punctuation. Write the data in it, and save it again."
        )
    is_list = 2 * sum(" " in sentence for sentence in found) < len(found)  # of single words, such as names
    split = options.split or ("letters" if is_list else usual_split("\n".join(found)))
    every = [pieces(sentence, split) for sentence in found]
    sentences = [sentence for sentence in every if sentence[1:]]
    if not sentences:
        other = " To learn their letters, add --split letters." * (split == "words")
        raise ExcelnnError(f"{path} has no sentence of two {split} or more, so nothing comes next.{other}")
    remarks = [Remark(f"text_{split}", {"count": len(sentences)})]
    if joins:
        remarks.append(Remark("text_joined", {"count": joins}))
    if skipped := len(every) - len(sentences):
        remarks.append(Remark("text_skipped", {"count": skipped}))
    if is_a_guess(encoding):
        remarks.append(Remark("text_encoding", {"encoding": encoding}))
    longest = max(3, *map(len, sentences))  # a recurrent layer needs two positions
    positions = options.positions or min(longest - 1, _POSITIONS)
    return Corpus(sentences, str(path), split, positions, padded=padded, remarks=remarks)
