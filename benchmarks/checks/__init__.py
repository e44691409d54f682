"""How often the checks catch a fault, and warn without one."""
