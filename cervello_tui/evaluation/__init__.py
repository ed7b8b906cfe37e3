"""The eval harness: cases with known truth, and the grading of answers against it."""
