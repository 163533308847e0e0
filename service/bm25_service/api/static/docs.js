// The examples run from the top of the page down, so the one that deletes their corpus gets a last section.
// The document itself keeps its tag, by which generated clients name their classes.
const spec = await (await fetch("openapi.json")).json();
spec.paths["/v1/corpora/{name}"].delete.tags = ["cleaning up"];
spec.tags.push({ name: "cleaning up" });

// Swagger UI takes any type with "json" in its name for JSON, and would quote the JSON Lines as one string.
const jsonLinesAsWritten = () => ({
  afterLoad() {
    const sample = this.fn.getSampleSchema;
    this.fn.getSampleSchema = (schema, type, options, example) =>
      type === "application/x-ndjson" && example ? example : sample(schema, type, options, example);
  },
});

SwaggerUIBundle({
  spec,
  url: "openapi.json",
  defaultModelsExpandDepth: 0, // each operation shows its own schemas, and an open list of all slows every click
  dom_id: "#reference",
  plugins: [jsonLinesAsWritten],
  tryItOutEnabled: true,
  validatorUrl: null, // the default would send the document's address to a third party
});
