"""Cohorts that are like a real one, but have no groups."""
