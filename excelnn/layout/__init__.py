"""Blocks as formulas and pictures on a page: what workbooks and worksheets share."""
