"""The files of an output folder, for other programs to read."""
