"""A small neural network as a workbook of live formulas."""
