"""The studies: analyses whose results the figures and the report show."""
