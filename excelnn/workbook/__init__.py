"""The lesson workbook: which sheets it has, and what stands on each."""
