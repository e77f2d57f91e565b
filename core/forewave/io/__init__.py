"""Files: `formats` turns bytes into cells, and `infer` cells into tables and data sets."""
