"""Order fulfilment."""
