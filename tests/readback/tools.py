"""Edits to make, and naming the cells at fault."""

from pathlib import Path

from excelnn.xlsx.grid import address
from tests.books import cell

# Never build this file again: it stands for the workbooks that teachers have kept.
FORMAT_1 = Path(__file__).with_name("format-1.xlsx")


def named(report):
    return [(fault.sheet, fault.cell) for fault in report.faults]


def name_of(at):
    return at[0], address(*at[1:])


def lawful_edits(record):
    return {
        cell(record.typed["rate"]): 0.05,
        cell(record.typed["sample"], 1, 2, 0, 3): 0.875,
        cell(record.typed["label"], 4): 1,
        cell(record.typed["dense1.bias"], 0): "=1/4",
        cell(record.typed_held_out["sample"], 0, 0, 0, 1): 1,
        cell(record.choices["step"]): 6,  # a short batch
        cell(record.choices["member"]): 2,
        cell(record.pad["sample"], 2, 2, 0): None,
    }
