"""Public data: what there is, and its download."""
