// The page: loads the model that the visitor picks, and shows the agent's work.
import { Wllama } from "@wllama/wllama";
import wasmUrl from "@wllama/wllama/esm/wasm/wllama.wasm?url";
import { wllamaGateway } from "../engines/wllama.mjs";
import { answer } from "./agent.mjs";

const element = (id) => document.getElementById(id);
const say = (text) => element("status").replaceChildren(text);

function show(kind, text) {
  const log = element("log");
  if (log.lastChild?.className !== kind) log.append(Object.assign(document.createElement("p"), { className: kind }));
  log.lastChild.append(text);
}

// wllama's default context, 1,024 tokens, is too small for an agent.
const settings = { n_ctx: 8192 };
let wllama;
let gateway;
let history = [];

async function load(loadInto) {
  element("models").disabled = element("chat").disabled = true;
  say("Loading…");
  try {
    await wllama?.exit();
    wllama = new Wllama({ default: wasmUrl });
    await loadInto(wllama);
    gateway = wllamaGateway(wllama);
    history = [];
    element("log").replaceChildren();
    element("chat").disabled = false;
    say("Ready.");
  } catch (error) {
    say(`The model did not load: ${error.message}`);
  }
  element("models").disabled = false;
}

element("file").onchange = ({ target: { files } }) => {
  if (files.length > 0) load((wllama) => wllama.loadModel([...files], settings));
};

element("choose").onsubmit = (event) => {
  event.preventDefault();
  const progressCallback = ({ loaded, total }) => say(`Downloading… ${Math.floor((100 * loaded) / total)}%`);
  load((wllama) => wllama.loadModelFromHF({ repo: element("repo").value.trim() }, { ...settings, progressCallback }));
};

function setBusy(isBusy) {
  element("models").disabled = element("send").disabled = isBusy;
  element("stop").disabled = !isBusy;
}

element("ask").onsubmit = async (event) => {
  event.preventDefault();
  const content = element("question").value;
  const stopper = new AbortController();
  element("stop").onclick = () => stopper.abort();
  setBusy(true);
  show("you", `${content}\n`);
  say("Working…");
  try {
    history = await answer(gateway, [...history, { role: "user", content }], show, stopper.signal);
    element("question").value = "";
    say("Ready.");
  } catch (error) {
    say(stopper.signal.aborted ? "Stopped." : `The agent failed: ${error.message}`);
  }
  setBusy(false);
};
