"""The operator: kopf fills a cache, pure functions decide, and a controller carries the decisions out."""
