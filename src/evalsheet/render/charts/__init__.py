"""The charts. `specs` says what they show, and only `drawing` and `fonts` need matplotlib."""
