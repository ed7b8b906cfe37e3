"""The product's terms as frozen values. Nothing here does I/O."""
