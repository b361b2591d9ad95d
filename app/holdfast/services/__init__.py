"""What a person can do on the laptop."""
