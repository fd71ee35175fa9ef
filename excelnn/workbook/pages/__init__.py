"""The sheets that a class looks at. Each function returns the body of one page."""
