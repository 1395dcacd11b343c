"""Many runs of the chapters: planned from a file, shared out over cores or a cluster, and compared."""
