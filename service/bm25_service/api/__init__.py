"""The Flask app: routes, schemas, access, errors, metrics and the OpenAPI document. `server` runs it."""
