// The filters. They live in the address, so a reload, Back and a shared link all keep them.

import { GROUPS } from "./charts.js";
import { byId, element, reconcile } from "./dom.js";

const LABELS = { period: "Period", project: "Project", group: "Verdict", hook: "Hook", search: "Search" };
const NAMES = Object.keys(LABELS);
const periodButtons = [...byId("periods").children];

export function currentFilters() {
  const params = new URLSearchParams(location.search);
  return Object.fromEntries(NAMES.map((name) => [name, params.get(name) ?? ""]));
}

function valueName(name, value) {
  if (name === "period") return periodButtons.find((button) => button.value === value)?.textContent ?? "All";
  return name === "group" && Object.hasOwn(GROUPS, value) ? GROUPS[value] : value;
}

function chip([name, value]) {
  const label = `${LABELS[name]}: ${valueName(name, value)}`;
  const button = element("button", "chip", element("span", "", label));
  button.setAttribute("aria-label", `${label}. Remove this filter`);
  return Object.assign(button, { value: name, title: label });
}

function drawFilters() {
  const filters = currentFilters();
  const active = Object.entries(filters).filter(([, value]) => value);
  reconcile(byId("chips"), active, String, chip);
  byId("clear").hidden = !active.length;
  byId("no-filters").hidden = active.length > 0;
  if (byId("search").value !== filters.search) byId("search").value = filters.search;
}

export function drawChoices({ period, projects }) {
  const { project } = currentFilters();
  for (const button of periodButtons) button.setAttribute("aria-pressed", button.value === period);
  const option = (path) => new Option(path || "All projects", path);
  reconcile(byId("project"), [...new Set(["", ...projects, project])], String, option);
  byId("project").value = project;
}

function onChoice(id, handle) {
  byId(id).addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) handle(button.value);
  });
}

export function watchFilters(onChange) {
  let drawn = location.search;
  let isTyping = false; // one search is one step of Back, however many keys it took

  function show() {
    if (location.search === drawn) return; // a link to a part of the page
    drawn = location.search;
    drawFilters();
    onChange();
  }

  function set(changes, { typed = false } = {}) {
    const params = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) params.set(name, value);
      else params.delete(name);
    }
    if (`?${params}` === location.search) return;
    history[typed && isTyping ? "replaceState" : "pushState"](null, "", `?${params}`);
    isTyping = typed;
    show();
  }

  function remove(names) {
    set(Object.fromEntries(names.map((name) => [name, ""])));
    (byId("chips").firstElementChild ?? byId("filters")).focus({ preventScroll: true });
  }

  const toggle = (name) => (value) => set({ [name]: value === currentFilters()[name] ? "" : value });
  onChoice("periods", (period) => set({ period }));
  onChoice("totals", toggle("group"));
  onChoice("hooks", toggle("hook"));
  onChoice("chips", (name) => remove([name]));
  onChoice("clear", () => remove(NAMES));
  byId("project").addEventListener("change", ({ target }) => set({ project: target.value }));
  byId("search").addEventListener("input", ({ target }) => set({ search: target.value }, { typed: true }));
  byId("search").addEventListener("change", () => (isTyping = false));
  addEventListener("popstate", () => {
    isTyping = false;
    show();
  });
  drawFilters();
}
