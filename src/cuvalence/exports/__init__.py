"""Results as files that people keep."""
