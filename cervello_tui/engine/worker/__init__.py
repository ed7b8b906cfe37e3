"""The workbench's second process, and the work that it is given."""
