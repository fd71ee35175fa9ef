"""Worksheets on one training step, the key to them, and marking what is handed in."""
