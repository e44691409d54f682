"""What the values mean once every file is seen: the task, the classes and the scores."""
