"""Every empirical claim of the four papers, with a verdict computed from the tables of a run."""
