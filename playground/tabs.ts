/** The row of views, with the keys that a tab list is expected to have. */
import { byId, element } from "./dom.js";
import { type ViewName, viewNames } from "./state.js";

const titles: Record<ViewName, string> = {
  result: "Result",
  events: "Events",
  "openai-chat": "Chat",
  "openai-responses": "Responses",
  anthropic: "Anthropic",
};

/** Returns the function that marks a tab as chosen. */
export function createTabs(onChoose: (view: ViewName) => void): (view: ViewName) => void {
  const tabs = viewNames.map((view, index) => {
    const tab = element("button", "", titles[view]);
    tab.id = `tab-${view}`;
    tab.setAttribute("role", "tab");
    tab.setAttribute("aria-controls", "view");
    tab.addEventListener("click", () => onChoose(view));
    tab.addEventListener("keydown", (event) => {
      const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % viewNames.length, Home: 0, End: -1 }[event.key];
      if (target === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      tabs.at(target)?.focus();
      tabs.at(target)?.click();
    });
    return tab;
  });
  byId("tabs", HTMLElement).append(...tabs);
  const panel = byId("view", HTMLElement);
  panel.tabIndex = 0;

  return (view) => {
    panel.setAttribute("aria-labelledby", `tab-${view}`);
    for (const tab of tabs) {
      const chosen = tab.id === `tab-${view}`;
      tab.setAttribute("aria-selected", `${chosen}`);
      tab.tabIndex = chosen ? 0 : -1;
    }
  };
}
