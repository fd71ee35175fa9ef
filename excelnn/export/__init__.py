"""The way back: a workbook's inputs as a Keras or PyTorch script."""
