"""From the key and the files that were handed in to marks and feedback."""
