"""The model bundle: its stored form, scoring, classes and explanations."""
