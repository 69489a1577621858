// Reads {schema, samples: [[JSON pointer, value]]} from a file, and prints for each sample "valid" or its errors.
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const { schema, samples } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "rpc");
for (const [pointer, value] of samples) {
  console.log(ajv.validate(`rpc#${pointer}`, value) ? "valid" : `${pointer}: ${ajv.errorsText()}`);
}
