"""The Bisect tab."""
