"""From a table of expression to subtypes and their markers."""
