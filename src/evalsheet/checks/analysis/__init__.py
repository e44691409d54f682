"""The calculations behind the checks, where they are too long to stand beside the rule."""
