"""Sheets that add nothing to the step itself, but show why its rules hold."""
