"""Workbooks whose formulas carry their results. Nothing here knows of networks."""
