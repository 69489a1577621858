// Makes a server that would listen on every interface listen on a free port of 127.0.0.1, and print that port.
import { Server } from "node:net";

/** @type {(port: number, host: string, listening: () => void) => Server} */
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  const port = () => /** @type {import("node:net").AddressInfo} */ (this.address()).port;
  return listen.call(this, 0, "127.0.0.1", () => console.log(`port ${port()}`));
};
