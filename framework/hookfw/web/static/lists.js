// The lists of decisions and of live events. Each row opens to its details.

import { CLOCK, DATE, byId, element, formatTime, hookName, reconcile } from "./dom.js";

const joined = (...parts) => parts.filter(Boolean).join(" · ");

function when(seconds) {
  const today = new Date(seconds * 1000).toDateString() === new Date().toDateString();
  const format = today ? { ...CLOCK, second: "2-digit" } : { ...DATE, ...CLOCK };
  return element("time", "", formatTime(seconds, format));
}

function facts(decision) {
  const enforced = decision.group === "audit" ? "audit mode: logged, not enforced" : "";
  const origin = joined(decision.source, decision.rev, decision.commit.slice(0, 12));
  const entries = [
    [decision.tool === "Bash" ? "Command" : "Subject", decision.subject, "pre"],
    ["Reason", decision.message],
    ["Detail", decision.detail, "pre"],
    ["Hook", joined(decision.hook, enforced, decision.ms && `${decision.ms} ms`)],
    ["Source", joined(origin, decision.scope && `${decision.scope} scope`)],
    ["Event", joined(decision.event, decision.tool, decision.host, decision.session)],
    ["Folder", decision.cwd || decision.project],
  ];
  const pair = ([name, text, tag = "span"]) => [
    element("dt", "", name),
    element("dd", "", element(tag, "", text)),
  ];
  return element("dl", "", ...entries.filter(([, text]) => text).flatMap(pair));
}

function decisionRow(decision) {
  const verdict = decision.group === "audit" ? `would ${decision.verdict}` : decision.verdict;
  const summary = element(
    "summary",
    "",
    element("span", `badge ${decision.group}`, verdict),
    element("code", "", decision.subject || decision.event),
    hookName("hook", decision.hook),
    when(decision.time),
  );
  return element("details", "", summary, facts(decision));
}

function eventRow(event) {
  const summary = element(
    "summary",
    "",
    element("span", "kind", joined(event.event, event.tool)),
    when(event.time),
    element("code", "", event.subject || event.cwd),
  );
  return element("details", "", summary, element("pre", "", event.payload));
}

export function drawDecisions(decisions) {
  reconcile(byId("decisions"), decisions, ({ id }) => id, decisionRow);
  byId("no-match").hidden = decisions.length > 0;
}

export function drawEvents(events) {
  reconcile(byId("events"), events, ({ id }) => id, eventRow);
  byId("no-events").hidden = events.length > 0;
  byId("received").textContent = events.length ? `${events[0].id.toLocaleString()} received` : "";
}
