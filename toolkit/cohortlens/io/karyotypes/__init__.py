"""Tables and lists of karyotypes, and the Mitelman database."""
