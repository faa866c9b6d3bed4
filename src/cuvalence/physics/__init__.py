"""Line shapes and the instrument, as plain functions of given parameters."""
