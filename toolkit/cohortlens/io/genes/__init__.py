"""Gene ids, and how two inputs come to share them."""
