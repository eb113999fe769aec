/** Keeps the state in the address's fragment, which browsers send to no server. */
import { byId, showMessage } from "./dom.js";
import { fromFragment, toFragment, toolsForLink } from "./link.js";
import { FROM_TEMPLATE, type State } from "./state.js";

/** Safari throws when history is changed more than 100 times in 30 seconds. */
const SAVE_INTERVAL_MS = 350;
/** Chromium opens no longer address. */
const LONGEST_ADDRESS = 2 * 1024 * 1024;

const linkProblem = byId("link-problem", HTMLElement);
const shareStatus = byId("share-status", HTMLElement);
let unsaved: State | undefined;
let waiting = false;

/** `bare` is the state of an address with no fragment. A faulty link gives `undefined`, and a message. */
export function readAddress(bare: State): State | undefined {
  unsaved = undefined;
  shareStatus.textContent = "";
  showMessage(linkProblem, undefined);
  try {
    // What a link leaves out is kept with the history's entry, so that a reload or Back loses nothing.
    return { ...(location.hash ? fromFragment(location.hash) : bare), ...history.state };
  } catch (error) {
    showMessage(linkProblem, `This link cannot be opened: ${(error as Error).message}.`);
    return undefined;
  }
}

/** Returns whether the state fits in an address. */
function save(state: State, method: "replaceState" | "pushState" = "replaceState"): boolean {
  unsaved = undefined;
  const page = location.href.replace(/#.*/s, "");
  const address = page + toFragment(state);
  const fits = address.length <= LONGEST_ADDRESS;
  const { tools, template } = state;
  history[method](fits ? { tools, template } : state, "", fits ? address : page);
  showMessage(linkProblem, undefined);
  return fits;
}

/** Saves within a fixed time of the first change, so that a stream of changes such as Play's cannot put it off. */
export function saveSoon(state: State): void {
  shareStatus.textContent = "";
  unsaved = state;
  if (waiting) return;
  waiting = true;
  setTimeout(() => {
    waiting = false;
    if (unsaved) save(unsaved);
  }, SAVE_INTERVAL_MS);
}

/** Leaves `before` in the history, for the browser's Back to return to. */
export function saveAsNewEntry(before: State, after: State): void {
  save(before);
  save(after, "pushState");
}

function contents({ tools, format }: State): string {
  const template = format === FROM_TEMPLATE ? " and template" : "";
  if (toolsForLink(tools)) return `your output${template ? ", tools" : " and tools"}${template}`;
  return `your output${template}${tools.trim() ? ", but not the tools, which cannot be read" : ""}`;
}

export async function copyLink(state: State): Promise<void> {
  if (!save(state)) {
    shareStatus.textContent = "Too long for a link";
    return;
  }
  try {
    await navigator.clipboard.writeText(location.href);
    shareStatus.textContent = `Copied, with ${contents(state)}`;
  } catch {
    shareStatus.textContent = "Copy it from the address bar";
  }
}
