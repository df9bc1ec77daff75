"""What an expression cohort's clusters are made of, and whether its samples are sound."""
