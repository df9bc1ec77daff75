"""What the lessons need: a check for answers, and copies with the solutions taken out."""

from cohortlens.workshop.lessons import checker

__all__ = ["checker"]
