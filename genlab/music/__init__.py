"""Music as a vocabulary: MIDI files become note events, and events become sound."""
