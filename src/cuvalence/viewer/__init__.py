"""The page behind `cuvalence view`. It shows what the library computes, and computes nothing."""
