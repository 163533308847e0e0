"""HTTP: routes, schemas, errors, the OpenAPI document and the gunicorn runner."""
