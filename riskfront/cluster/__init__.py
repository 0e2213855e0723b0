"""Ray: starting or joining a cluster, the actor pool, and job submission."""
