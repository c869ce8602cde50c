"""torchair's settings."""
