"""The `cuvalence` command."""
