"""Reading and writing files. It knows nothing of inspections."""
