"""What a rearrangement does to the chromosomes that it touches."""
