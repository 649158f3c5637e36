"""Charts as plain data, and their drawing as SVG and in Matplotlib."""
