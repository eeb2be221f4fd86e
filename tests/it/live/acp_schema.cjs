// Prints each line of standard input that is not a client's message by the protocol's published schema.

const Ajv = require("ajv/dist/2020");
const { readFileSync } = require("node:fs");

const schema = JSON.parse(readFileSync("node_modules/@agentclientprotocol/sdk/schema/v1/schema.json", "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");

// The whole schema takes any method as an extension, so each message is also held against its own definition.
function definitionOf({ method, id, result }) {
  if (result !== undefined) return "RequestPermissionResponse";
  const suffix = id === undefined ? "Notification" : "Request";
  return Object.keys(schema.$defs).find((name) => name.endsWith(suffix) && schema.$defs[name]["x-method"] === method);
}

for (const line of readFileSync(0, "utf8").trim().split("\n")) {
  const message = JSON.parse(line);
  const fits = ajv.validate("acp", message) && ajv.validate(`acp#/$defs/${definitionOf(message)}`, message.params ?? message.result);
  if (!fits) console.log(line, ajv.errorsText());
}
