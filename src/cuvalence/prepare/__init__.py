"""The one path from raw channels to a background-free Cu edge, for training and prediction.

`channels.to_bins` repairs and resamples; `edge.extract` removes the background. Maps average
neighbouring pixels between the two.
"""
