"""From traces to estimated times. ../timing/ does the replay."""
