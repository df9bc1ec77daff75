"""Mercator's views: maps, tree, graph and histogram."""
