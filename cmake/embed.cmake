# Files that are built into the binary.
