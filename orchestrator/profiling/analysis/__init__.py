"""From a `Profile` to a `ProfileReport`."""
