/**
 * Runs inside Ollama's network namespace, which has only loopback. It starts Ollama, and joins its port to a Unix
 * socket, which is the only way in. It ends when its standard input closes, and so when the test does.
 *
 * Usage: node ollama-sandbox.mjs OLLAMA SOCKET
 */
import { execFileSync, spawn } from "node:child_process";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [ollama, socket] = process.argv.slice(2);
execFileSync("ip", ["link", "set", "lo", "up"]);
spawn(ollama, ["serve"], { stdio: ["ignore", "inherit", "inherit"] }).on("exit", () => process.exit(1));
createServer((client) => pipeline(client, connect(11_434, "127.0.0.1"), client, () => {})).listen(socket);
process.stdin.resume().on("end", () => process.exit(0));
