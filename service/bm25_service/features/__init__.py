"""What the service offers beyond a single query. Each feature stands on the searcher alone."""
