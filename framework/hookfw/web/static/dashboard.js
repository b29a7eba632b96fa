// The filters, and keeping the page in step with the server.

import { drawChart, drawHooks, drawTotals } from "./charts.js";
import { byId, reconcile } from "./dom.js";
import { drawDecisions, drawEvents } from "./lists.js";

const POLL_MS = 1000;
const ROWS_AT_A_TIME = 50;
const MOST_ROWS = 1000;
const NO_FILTERS = { search: "", group: "", hook: "", project: "" };

const token = new URLSearchParams(location.search).get("token");
const query = { ...NO_FILTERS, period: "", rows: ROWS_AT_A_TIME };
let seen = {};
let latestRequest = 0;

async function fetchData(name, params = {}) {
  const response = await fetch(`/data/${name}?${new URLSearchParams({ ...params, token })}`);
  if (!response.ok) throw new Error(response.statusText, { cause: response.status });
  return response.json();
}

async function refreshDecisions() {
  const request = ++latestRequest;
  const report = await fetchData("decisions", query);
  if (request !== latestRequest) return;
  document.body.classList.toggle("has-decisions", report.logged > 0);
  byId("welcome").hidden = report.logged > 0;
  drawControls(report);
  drawTotals(report.totals, query.group);
  drawChart(report.chart);
  drawHooks(report.hooks, query.hook);
  drawDecisions(report.rows);
}

function drawControls({ period, projects, matching, rows }) {
  for (const button of byId("periods").children) {
    button.setAttribute("aria-pressed", button.value === period);
  }
  const option = (project) => new Option(project || "All projects", project);
  reconcile(byId("project"), ["", ...projects], String, option);
  byId("project").value = query.project;
  byId("matching").textContent = matching.toLocaleString();
  byId("more").hidden = rows.length >= Math.min(matching, MOST_ROWS);
  byId("clear").hidden = !Object.keys(NO_FILTERS).some((name) => query[name]);
}

function showStatus(live, problem) {
  const label = live ? "Live" : "Disconnected";
  if (byId("status").textContent !== label) byId("status").textContent = label;
  byId("status").className = live ? "live" : "";
  if (byId("problem").textContent !== problem) byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
}

function showFailure(error) {
  const restarted = "hookfw serve was restarted. Open the new address that it printed.";
  showStatus(false, error.cause === 403 ? restarted : "hookfw serve is not answering.");
}

async function poll() {
  try {
    const status = await fetchData("status");
    if (status.events !== seen.events) drawEvents(await fetchData("events"));
    if (status.decisions !== seen.decisions || status.minute !== seen.minute) await refreshDecisions();
    seen = status;
    showStatus(true, status.problem);
  } catch (error) {
    showFailure(error);
  }
  setTimeout(poll, POLL_MS);
}

function ask(changes) {
  Object.assign(query, { rows: ROWS_AT_A_TIME }, changes);
  refreshDecisions().catch(showFailure);
}

function onChoice(id, handle) {
  byId(id).addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button) handle(button.value);
  });
}

onChoice("periods", (period) => ask({ period }));
onChoice("totals", (group) => ask({ group: group === query.group ? "" : group }));
onChoice("hooks", (hook) => ask({ hook: hook === query.hook ? "" : hook }));
onChoice("more", () => ask({ rows: query.rows + ROWS_AT_A_TIME }));
onChoice("clear", () => {
  byId("search").value = "";
  byId("search").focus();
  ask(NO_FILTERS);
});
byId("project").addEventListener("change", ({ target }) => ask({ project: target.value }));
byId("search").addEventListener("input", ({ target }) => ask({ search: target.value }));
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  byId("search").focus();
});
byId("events-url").textContent = `${location.origin}/claude_code/hooks`;
poll();
