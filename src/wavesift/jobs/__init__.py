"""One folder a job: `run` does it, and the rest holds, words and draws what it found."""
