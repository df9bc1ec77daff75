"""The default method for expression: a tree of splits, each tested against "one group"."""

from cohortlens.expression.subtypes.method import Subtypes

__all__ = ["Subtypes"]
