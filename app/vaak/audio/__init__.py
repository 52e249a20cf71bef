"""Stages over samples. Each gives in pieces what it gives whole."""
