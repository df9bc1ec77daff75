"""From a file to rows of cells, which every reader starts with."""
