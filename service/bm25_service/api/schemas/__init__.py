"""marshmallow schemas. They check requests, and describe requests and answers in the OpenAPI document."""
