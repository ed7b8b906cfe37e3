"""Models behind one interface. Each SDK enters in one module, which is imported on demand."""
