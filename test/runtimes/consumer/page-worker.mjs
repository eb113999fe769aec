import { outcome } from "./outcome.mjs";

outcome().then((result) => postMessage(result));
