// No validatorUrl: the default would send the document's address to a third party.
SwaggerUIBundle({ url: "openapi.yaml", dom_id: "#reference", validatorUrl: null, tryItOutEnabled: true });
