"""A command as a job: inputs are cut into pieces, parsed on threads or a cluster, and written in order."""
