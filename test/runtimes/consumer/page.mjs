import { outcome } from "./outcome.mjs";

const worker = new Worker(new URL("./page-worker.mjs", import.meta.url), { type: "module" });

globalThis.outcomes = {
  page: outcome(),
  worker: new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(`The worker failed: ${message}`));
  }),
};
