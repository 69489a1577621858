// An MCP server that misbehaves on request. It answers nothing until the file that $GATE names exists.
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

/** @param {object} message */
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
/** @param {string} text */
const text = (text) => ({ content: [{ type: "text", text }] });
/** @type {Record<string, (args: { file: string }) => object | void>} */
const tools = {
  where: () => text(process.cwd()),
  flood: () => text("\x1b]0;title\x07" + "x".repeat(3_000_000)),
  die: () => process.exit(3),
  hang: ({ file }) => writeFileSync(file, "called"),
  grow: () => {
    tools.grown = () => text("new");
    send({ method: "notifications/tools/list_changed" });
    return text("grew");
  },
};
let hung = "";

console.log("A banner that is not JSON");
while (process.env.GATE && !existsSync(process.env.GATE)) await setTimeout(10);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  let result;
  if (method === "initialize") {
    const serverInfo = { name: "odd", version: "1" };
    result = { protocolVersion: "2025-06-18", capabilities: { tools: { listChanged: true } }, serverInfo };
  } else if (method === "tools/list") {
    /** @param {string} name */
    const describe = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
    result = { tools: Object.keys(tools).map(describe) };
  } else if (method === "tools/call") {
    hung = params.arguments.file;
    result = tools[params.name](params.arguments);
  } else if (method === "notifications/cancelled") {
    writeFileSync(hung, "cancelled");
  }
  if (result) send({ id, result });
}
