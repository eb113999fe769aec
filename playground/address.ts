/** Keeps the state in the address's fragment, which browsers send to no server. */
import { byId, showMessage } from "./dom.js";
import { fromFragment, type State, toFragment } from "./state.js";

/** Safari throws when history is changed more than 100 times in 30 seconds. */
const SAVE_DELAY_MS = 350;
/** Chromium opens no longer address. */
const LONGEST_ADDRESS = 2 * 1024 * 1024;

const linkProblem = byId("link-problem", HTMLElement);
const shareStatus = byId("share-status", HTMLElement);
let pendingSave: ReturnType<typeof setTimeout> | undefined;

export function readAddress(): State | undefined {
  clearTimeout(pendingSave);
  showMessage(linkProblem, undefined);
  if (!location.hash) return undefined;
  try {
    return fromFragment(location.hash);
  } catch (error) {
    showMessage(linkProblem, `This link cannot be opened: ${(error as Error).message}.`);
    return undefined;
  }
}

/** Returns whether the state fits in an address. */
function save(state: State): boolean {
  const page = location.href.replace(/#.*/s, "");
  const address = page + toFragment(state);
  const fits = address.length <= LONGEST_ADDRESS;
  history.replaceState(null, "", fits ? address : page);
  showMessage(linkProblem, undefined);
  return fits;
}

export function saveSoon(state: State): void {
  shareStatus.textContent = "";
  clearTimeout(pendingSave);
  pendingSave = setTimeout(save, SAVE_DELAY_MS, state);
}

export async function copyLink(state: State): Promise<void> {
  if (!save(state)) {
    shareStatus.textContent = "Too long for a link";
    return;
  }
  try {
    await navigator.clipboard.writeText(location.href);
    shareStatus.textContent = "Copied, with your output and tools";
  } catch {
    shareStatus.textContent = "Copy it from the address bar";
  }
}
