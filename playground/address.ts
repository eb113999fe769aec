/**
 * Keeps the page's state for a reload and for Back, and makes links. Pasted text enters the address, and with it the
 * browser's history, only when the visitor asks for a link. Otherwise a history entry holds an id, and the state of
 * that id stays in memory, and in the tab's session storage while the page is away.
 */
import { byId, showMessage } from "./dom.js";
import { fromFragment, toFragment, toolsForLink } from "./link.js";
import { FROM_TEMPLATE, type State } from "./state.js";

/** Chromium opens no longer address. */
const LONGEST_ADDRESS = 2 * 1024 * 1024;
const ID_PREFIX = "toolsift-2:";

const linkProblem = byId("link-problem", HTMLElement);
const shareStatus = byId("share-status", HTMLElement);
const states = new Map<string, State>();
let currentId = "";

const newId = () => `${ID_PREFIX}${Date.now()}-${Math.random()}`;
const bareAddress = () => location.href.replace(/#.*/s, "");

function stored(id: string): State | undefined {
  try {
    const state: State | null = JSON.parse(sessionStorage.getItem(id) ?? "null");
    // JSON has no Infinity.
    return state ? { ...state, at: state.at ?? Infinity } : undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the state was stored. Storage may be full, or turned off. */
function store(id: string): boolean {
  try {
    sessionStorage.removeItem(id);
    sessionStorage.setItem(id, JSON.stringify(states.get(id) ?? null));
    return true;
  } catch {
    return false;
  }
}

/** The current state comes first. Earlier ones get the room that is left. */
function storeAll(): boolean {
  const others = [...states.keys()].filter((id) => id !== currentId).reverse();
  const isStored = store(currentId) || (clearStored() && store(currentId));
  for (const id of others) store(id);
  return isStored;
}

function clearStored(): boolean {
  try {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(ID_PREFIX)) sessionStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}

// A phone may discard a hidden page without unloading it, and a page that is leaving may still be typed in.
document.addEventListener("visibilitychange", () => document.hidden && storeAll());
window.addEventListener("pagehide", storeAll);
// The browser then asks before the fields are lost.
window.addEventListener("beforeunload", (event) => storeAll() || event.preventDefault());

/** `bare` is the state of an address with no fragment. A faulty link gives `undefined`, and a message. */
export function readAddress(bare: State): State | undefined {
  shareStatus.textContent = "";
  showMessage(linkProblem, undefined);
  currentId = typeof history.state === "string" ? history.state : newId();
  history.replaceState(currentId, "");
  try {
    return states.get(currentId) ?? stored(currentId) ?? (location.hash ? fromFragment(location.hash) : bare);
  } catch (error) {
    showMessage(linkProblem, `This link cannot be opened: ${(error as Error).message}.`);
    return undefined;
  }
}

export function remember(state: State): void {
  states.set(currentId, state);
}

/** The input has changed, so a link in the address no longer shows it. */
export function leaveLink(): void {
  shareStatus.textContent = "";
  showMessage(linkProblem, undefined);
  if (location.hash) history.replaceState(currentId, "", bareAddress());
}

/** Leaves the current state in the history, for the browser's Back to return to. */
export function startEntry(): void {
  currentId = newId();
  history.pushState(currentId, "", bareAddress());
}

function contents({ tools, format }: State): string {
  const template = format === FROM_TEMPLATE ? " and template" : "";
  if (toolsForLink(tools)) return `your output${template ? ", tools" : " and tools"}${template}`;
  return `your output${template}${tools.trim() ? ", but not the tools, which cannot be read" : ""}`;
}

export async function copyLink(state: State): Promise<void> {
  const address = bareAddress() + toFragment(state);
  if (address.length > LONGEST_ADDRESS) {
    shareStatus.textContent = "Too long for a link";
    return;
  }
  history.replaceState(currentId, "", address);
  try {
    await navigator.clipboard.writeText(address);
    shareStatus.textContent = `Copied, with ${contents(state)}`;
  } catch {
    shareStatus.textContent = "Copy it from the address bar";
  }
}
