"""Back-off tries, the fast kind of instance base."""
