"""Which column plays which role: as the config says, or as names and values suggest."""
