// Read in place of a header of the vendor's that the emulator lacks.
