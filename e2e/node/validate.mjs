// Reads {schema, samples: [[JSON pointer, value]]} from a file, and prints for each sample "valid" or its errors.
import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";

/** @type {{ schema: object, samples: [string, unknown][] }} */
const { schema, samples } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(schema, "rpc");
for (const [pointer, value] of samples) {
  console.log(ajv.validate(`rpc#${pointer}`, value) ? "valid" : `${pointer}: ${ajv.errorsText()}`);
}
