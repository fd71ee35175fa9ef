"""Where lessons come from: lesson files, data and saved models."""
