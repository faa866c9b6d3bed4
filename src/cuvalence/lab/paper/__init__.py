"""The method of Gleason, Lu and Ciston (2024), as published."""
