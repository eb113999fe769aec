/** A proxy to a real llama.cpp server that makes its random model write what a script says. */
import { listen } from "../gateway/command.ts";

/** Reading an agent's whole prompt would take the tiny model half a minute, and changes nothing that it writes. */
const TAIL_LENGTH = 3000;

/** `script(prompt)` gives the model's output. All else goes to the server as it is. `prompts` has the whole prompts. */
export async function scripted(llama, script) {
  const prompts = [];
  const { url } = await listen(async (address, { method, body }) => {
    const { pathname, search } = new URL(address);
    if (pathname !== "/completion") return fetch(llama.url + pathname + search, { method, body });
    const request = JSON.parse(body);
    prompts.push(request.prompt);
    const forced = await llama.force(script(request.prompt));
    return llama.post(pathname, { ...request, prompt: request.prompt.slice(-TAIL_LENGTH), ...forced });
  });
  return { url, prompts };
}
