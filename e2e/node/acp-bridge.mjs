// Runs the agent given as arguments under the protocol's own client. Orders come as JSON Lines on stdin,
// and whatever the client hears goes to stdout. The assertions are in e2e/tests/clients.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

/** @typedef {{ id?: number, request?: string, notify?: string, params?: unknown, choose?: string }} Order */

/** @param {object} message */
const tell = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

const [program = "", ...args] = process.argv.slice(2);
const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const output = /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(child.stdout));

/** @type {((optionId: string) => void) | undefined} */
let choose;

const { agent } = acp
  .client({ name: "acp-bridge" })
  .onNotification(acp.methods.client.session.update, ({ params }) => void tell(params))
  .onRequest(acp.methods.client.session.requestPermission, ({ params, signal }) => {
    tell({ permission: params });
    signal.addEventListener("abort", () => tell({ withdrawn: params }));
    return new Promise((resolve) => {
      choose = (optionId) => resolve({ outcome: { outcome: "selected", optionId } });
    });
  })
  .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), output));

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Order} */
  const order = JSON.parse(line);
  if (order.choose) choose?.(order.choose);
  if (order.notify) await agent.notify(order.notify, order.params);
  if (order.request) {
    agent.request(order.request, order.params).then(
      (result) => tell({ id: order.id, result }),
      (/** @type {acp.RequestError} */ { code, message, data }) => tell({ id: order.id, error: { code, message, data } }),
    );
  }
}
child.stdin.end();
