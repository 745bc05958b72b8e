"""What is stored under state/: the store, its kinds of file, old text, and earlier formats."""
