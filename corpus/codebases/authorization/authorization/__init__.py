"""Sign-in and role-based access control for a tree of resources."""
