import { report } from "./imported.mjs";

export default { fetch: async () => new Response(await report()) };
