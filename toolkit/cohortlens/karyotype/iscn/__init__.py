"""From ISCN text to clones and their events."""
