"""What dispatch and the handlers share while one batch is decided."""
