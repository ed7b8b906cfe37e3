"""A multi-tenant workspace API."""
