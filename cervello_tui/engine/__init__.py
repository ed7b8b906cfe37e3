"""The use cases, one a module. Each function takes the `Engine` first."""
