"""Samples from picture files: a folder for each class, a folder of pictures, or one picture."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Remark
from excelnn.maths.axes import Shape, spell
from excelnn.maths.model import Model
from excelnn.phrases import listed, printable
from excelnn.sources.data.found import PICTURE_SUFFIXES, Answers, Found, GivenLabel
from excelnn.sources.data.picture_files import on_one_ground, open_small, to_eight_bits

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_SIDE = 16  # with no model to fit: a map of this size still reads well on a sheet
_GREY = 8  # how far apart red, green and blue may be in a picture that counts as grey
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def picture_samples(path: Path, model: Model | None, labelled: bool) -> Found:
    if model and (len(model.input) != 3 or model.input[2] not in (1, 3)):
        shape = _flat_picture_shape(path, model)
    else:
        shape = model.input if model else (_SIDE, _SIDE, 3)
    files, strays = _find_files(path)
    limits.within(len(files), limits.ROWS, f"Pictures in {path}", "Use fewer pictures.")
    limits.within(
        len(files) * math.prod(shape), limits.DATA_NUMBERS, f"Pixels that {path} makes", "Use fewer pictures."
    )

    root = path if path.is_dir() else path.parent
    opened = {file: open_small(file, shape) for file in files}
    pictures = {file: picture for file, picture in opened.items() if picture}
    if not pictures:
        raise ExcelnnError(
            f"No picture could be read from {path}. Give whole PNG or JPEG files; convert HEIC photos first."
        )
    eight_bit, of_depth = to_eight_bits(list(pictures.values()))
    opaque, of_ground = on_one_ground(eight_bit)
    if not model:
        shape = _natural_shape(opaque)
    x = np.array([_pixels(picture, shape) for picture in opaque], float)

    remarks = [Remark("pictures", {"count": len(x), "shape": spell(shape)}), *of_depth, *of_ground]
    broken = [file for file in files if file not in pictures]
    for key, skipped in (("stray_files", strays), ("broken_pictures", broken)):
        if skipped:
            names = listed((printable(file.relative_to(root).as_posix()) for file in skipped), 5)
            remarks.append(Remark(key, {"count": len(skipped), "files": names}))
    answers = _answers(root, list(pictures))
    if labelled and not answers:
        raise ExcelnnError(
            f"The pictures in {path} have no classes to learn. Give a folder that holds a folder for each "
            "class, such as pets/cat and pets/dog."
        )
    return Found(
        x.reshape(-1, *(model.input if model else shape)),
        answers,
        remarks=tuple(remarks),
        from_picture_files=True,
    )


def _flat_picture_shape(path: Path, model: Model) -> Shape:
    """A dense network may take a square grey picture as one long row."""
    side = math.isqrt(model.input[0])
    if model.input != (side * side,) or side < 3:
        raise ExcelnnError(
            f"{path} holds pictures, but the network's input is {spell(model.input)}. Pictures need "
            "[rows, columns, 1] for grey, or [rows, columns, 3] for colour. "
            "Change model.input, or give a table."
        )
    return side, side, 1


def _find_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The pictures, and the files that are skipped."""
    if not path.is_dir():
        return [path], []

    def is_clutter(file: Path) -> bool:
        return any(part.startswith(".") or part.lower() in _CLUTTER for part in file.relative_to(path).parts)

    everything: list[Path] = []
    for entry in (each for top in path.iterdir() for each in (top.rglob("*") if top.is_dir() else [top])):
        if entry.is_file() and not is_clutter(entry):
            everything.append(entry)
        if len(everything) > 2 * limits.ROWS:
            raise ExcelnnError(
                f"{path} holds over {2 * limits.ROWS:,} files. Give a folder of pictures alone."
            )
    everything.sort(key=lambda file: file.parts)
    pictures = [file for file in everything if file.suffix.lower() in PICTURE_SUFFIXES]
    # Beside folders of classes, a loose picture has no class.
    wanted = {file for file in pictures if file.parent != path} or set(pictures)
    return [file for file in pictures if file in wanted], [file for file in everything if file not in wanted]


def _answers(root: Path, files: list[Path]) -> Answers | None:
    if files[0].parent == root:
        return None
    folders = [file.relative_to(root).parts[0] for file in files]
    nested = all(file.parent.parent != root for file in files)
    if nested and (len(set(folders)) == 1 or {folder.lower() for folder in folders} <= _SPLITS):
        raise ExcelnnError(
            f"The folders of the classes are not directly in {root}. Name the folder that holds them, "
            f"such as {root / max(folders, key=folders.count)}."
        )
    labels: list[GivenLabel] = [printable(folder) for folder in folders]
    # Folders named 1 and 01 are two classes, which their numbers would merge.
    if all(map(str.isdecimal, folders)) and len(set(map(float, folders))) == len(set(folders)):
        labels = [float(folder) for folder in folders]
    return Answers(labels, lambda sample: f"The class of {files[sample]}", are_classes=True)


def _natural_shape(pictures: list[Image.Image]) -> Shape:
    """Tiny pictures are not blown up, and grey ones get one channel."""
    grey = all(np.ptp(np.asarray(picture), axis=-1).max() <= _GREY for picture in pictures)
    return max(each.height for each in pictures), max(each.width for each in pictures), 1 if grey else 3


def _pixels(picture: Image.Image, shape: Shape) -> NDArray[np.uint8]:
    height, width, channels = shape
    fitted = picture.resize((width, height), Image.Resampling.BOX)
    return np.asarray(fitted.convert("L") if channels == 1 else fitted).reshape(shape)
