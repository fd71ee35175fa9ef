"""Reading a workbook back: from its record and its cells alone, never from the code that lays it out."""
