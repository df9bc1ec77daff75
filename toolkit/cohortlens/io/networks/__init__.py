"""Networks, in the layouts of their databases."""
