"""A version is a git commit of the data's pointers, the params, the lock file and the reports."""
