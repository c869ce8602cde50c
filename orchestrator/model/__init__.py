"""Results, findings, options, chips and errors: data, with no work behind it."""
