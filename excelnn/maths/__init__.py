"""The network as named blocks of numbers. Nothing here knows of sheets."""
