"""Expression tables, and folders of one file a sample."""
