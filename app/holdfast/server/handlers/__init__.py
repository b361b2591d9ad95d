"""What each kind of operation does to the office."""
