"""Results in, pictures out.

`fit`, `series` and `maps` describe a picture as a `Drawing`, and `output.encoded` makes a file of
it: PNG through Pillow, PDF and SVG through Matplotlib. Importing Matplotlib and drawing one figure
with it takes as long as mapping a whole spectrum image, so the default pictures do without it.
"""
