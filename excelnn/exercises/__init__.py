"""Worksheets on one training step. `making` writes them, and `marking` marks what is handed in.

The two share only the modules beside this one, above all the key.
"""
