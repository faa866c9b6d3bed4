"""The workflow's numbers as JSON, and its figures as one page."""
