/** Joins the page's parts: every control changes the state, and the page is drawn from the state. */
import { copyLink, leaveLink, readAddress, remember, startEntry } from "./address.js";
import { Clock } from "./clock.js";
import { byId, element, setChildren, showMessage } from "./dom.js";
import { showFindings } from "./findings-view.js";
import { createInputForm, showInput } from "./input-form.js";
import { showLog } from "./log-view.js";
import { logOf } from "./logs.js";
import { noteOpened } from "./own-input.js";
import { offsetAfter, type Recording, record, stepsWithin, unparsed } from "./recording.js";
import { showResult } from "./result-view.js";
import { firstSample } from "./samples.js";
import { ToolsError, withFix } from "./settings.js";
import { defaults, type Input, inputOf, type State } from "./state.js";
import { createTabs } from "./tabs.js";
import { showTape } from "./tape-view.js";

const playButton = byId("play", HTMLButtonElement);
const slider = byId("position", HTMLInputElement);
const chunkField = byId("chunk", HTMLInputElement);
const paceField = byId("pace", HTMLInputElement);
const panel = byId("view", HTMLElement);

const firstState: State = { ...defaults, ...inputOf(firstSample) };
let state = firstState;
let recording: Recording;

const position = () => Math.min(state.at, recording.steps.length);
const atEnd = () => position() === recording.steps.length;

const clock = new Clock(
  () => state.pace,
  (steps) => moveTo(position() + steps),
);
const markTab = createTabs((view) => {
  update({ view });
  if (atEnd()) panel.scrollTop = 0;
  else showLatest();
});

function parseAgain(): void {
  let problem: Error | undefined;
  try {
    recording = record(state, state.chunk);
  } catch (error) {
    problem = error as Error;
    recording = unparsed(state.output, problem.message);
  }
  // On a phone the tools are a screen below the result, so their error stands beside them.
  const inTools = problem instanceof ToolsError;
  showMessage(byId("tools-problem", HTMLElement), inTools ? problem?.message : undefined);
  showMessage(byId("problem", HTMLElement), inTools ? undefined : problem?.message);
  showInput(state);
  showFindings(recording, (fix) => {
    replaceInput(withFix(inputOf(state), fix));
    // The button that was pressed is gone.
    panel.focus({ preventScroll: true });
  });
}

function progress(): string {
  const chunks = recording.steps.length - 1;
  if (chunks < 0) return "Not parsed";
  return atEnd() ? "Finished" : `Chunk ${position()} of ${chunks}`;
}

function emptyView(): HTMLElement {
  if (recording.problem) return element("p", "hint", `Nothing was parsed. ${recording.problem}`);
  return element("p", "hint", atEnd() ? "The output has no text, reasoning or calls." : "Nothing has come out yet.");
}

function draw(): void {
  const at = position();
  playButton.textContent = clock.running ? "Pause" : "Play";
  slider.max = `${recording.steps.length}`;
  slider.value = `${at}`;
  slider.setAttribute("aria-valuetext", progress());
  byId("progress", HTMLElement).textContent = progress();
  showTape(recording, at);
  markTab(state.view);
  const shown =
    state.view === "result" ? showResult(recording, at) : showLog(recording, logOf(recording, state.view), at);
  setChildren(panel, shown.length > 0 ? shown : [emptyView()]);
}

/** Scrolls to what came out last. */
function showLatest(): void {
  for (const box of [panel.querySelector(".card:last-child .long"), panel]) if (box) box.scrollTop = box.scrollHeight;
}

function update(change: Partial<State>): void {
  state = { ...state, ...change };
  draw();
  remember(state);
}

function moveTo(at: number): void {
  const ended = at >= recording.steps.length;
  if (ended) clock.stop();
  update({ at: ended ? Infinity : at });
  showLatest();
}

function pauseAt(at: number): void {
  clock.stop();
  moveTo(at);
}

/** A changed input shows its whole result at once. */
function changeInput(input: Input): void {
  clock.stop();
  leaveLink();
  state = { ...state, ...input };
  parseAgain();
  update({ at: Infinity });
}

/** As `changeInput`, with an entry in the browser's history, so that Back undoes it. */
function replaceInput(input: Input): void {
  startEntry();
  changeInput(input);
}

/** The replay stays at its place in the output, and goes on playing if it was. */
function changeChunk(chunk: number): void {
  const offset = offsetAfter(recording, state.at);
  state = { ...state, chunk };
  parseAgain();
  update({ at: stepsWithin(recording, offset) });
}

function openAddress(): void {
  clock.stop();
  state = readAddress(firstState) ?? state;
  remember(state);
  noteOpened(state);
  chunkField.valueAsNumber = state.chunk;
  paceField.valueAsNumber = state.pace;
  parseAgain();
  draw();
}

function togglePlay(): void {
  if (clock.running) clock.stop();
  else clock.start();
  moveTo(atEnd() ? 0 : position());
}

/** While the field holds no count the last one stands, and it shows again when the field is left. */
function onCount(field: HTMLInputElement, current: () => number, change: (count: number) => void): void {
  field.addEventListener("input", () => {
    if (field.value && field.validity.valid) change(field.valueAsNumber);
  });
  field.addEventListener("blur", () => {
    field.valueAsNumber = current();
  });
}

function onPress(id: string, action: () => void): void {
  byId(id, HTMLButtonElement).addEventListener("click", action);
}

createInputForm({ current: () => inputOf(state), edit: changeInput, replace: replaceInput });
onPress("play", togglePlay);
onPress("restart", () => pauseAt(0));
onPress("step", () => pauseAt(atEnd() ? 1 : position() + 1));
onPress("end", () => pauseAt(Infinity));
onPress("share", () => copyLink(state));
onCount(chunkField, () => state.chunk, changeChunk);
onCount(
  paceField,
  () => state.pace,
  (pace) => update({ pace }),
);
slider.addEventListener("input", () => pauseAt(slider.valueAsNumber));
window.addEventListener("popstate", openAddress);
openAddress();
