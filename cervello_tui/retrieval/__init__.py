"""Chooses the code outside a diff that a reviewer needs to see."""
