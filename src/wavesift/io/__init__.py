"""Files in and out: the readers, the CSV writer, and output that never leaves half a file."""
