"""Drawing. Nothing outside this package imports Matplotlib."""
