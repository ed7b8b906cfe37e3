"""Applied in order by number. A released migration never changes: add another."""
