"""Of torchair's core, the emulator has only the logger."""
