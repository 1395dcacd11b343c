"""One folder for each notebook: its experiments, its sentences and its claims."""
