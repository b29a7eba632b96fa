// The lists of decisions and of live events.

import { byId, element, hookName } from "./dom.js";
import { badge, block, facts, joined, note, row, toCopy, when } from "./parts.js";
import { drawRows, isBeingRead } from "./rows.js";

export const FIRST_ROWS = 50;
const idOf = ({ id }) => id;
// The decisions on the page, how many the user asked for, and how many more lie below them.
const list = { rows: [], wanted: FIRST_ROWS, older: 0, matching: 0, isBehind: false };

export const cutNote = ({ cut }, field) =>
  cut.includes(field) && note("Cut short: the log keeps only the first 4,000 characters.");

function decisionRow(decision) {
  const isAudit = decision.group === "audit";
  const verdict = decision.verdict.replace("-", " ");
  const origin = joined(decision.source, decision.rev, decision.commit.slice(0, 12));
  const enforced = isAudit && "audit mode: logged, not enforced";
  return row(
    [
      badge(decision.group, isAudit ? `would ${verdict}` : verdict),
      element("code", "", decision.subject || decision.event),
      hookName("hook", decision.hook),
      when(decision.time),
    ],
    facts(
      [decision.tool === "Bash" ? "Command" : "Subject", block(decision.subject), cutNote(decision, "subject")],
      ["Reason", decision.message, cutNote(decision, "message")],
      ["Detail", block(decision.detail)],
      ["Hook", joined(decision.hook, enforced, decision.ms && `${decision.ms} ms`)],
      ["Source", joined(origin, decision.scope && `${decision.scope} scope`)],
      ["Event", joined(decision.event, decision.tool, decision.host, decision.session)],
      ["Folder", decision.cwd || decision.project],
      ["Allow once", toCopy(decision.allow)],
    ),
  );
}

function eventRow(event) {
  return row(
    [
      element("span", "kind", joined(event.event, event.tool)),
      when(event.time),
      element("code", "wide", event.subject || event.cwd),
    ],
    element("pre", "", event.payload),
    event.cut ? note("Cut short at 8,000 characters. hookfw serve --json prints whole events.") : "",
  );
}

function drawList() {
  drawRows("decisions", list.rows, idOf, decisionRow);
  const [shown, matching] = [list.rows.length, list.matching].map((n) => n.toLocaleString());
  byId("matching").textContent = matching;
  byId("shown").textContent = `Showing ${shown} of ${matching}`;
  byId("more").hidden = !list.older;
  byId("paging").hidden = !list.older && !list.isBehind && list.wanted === FIRST_ROWS;
  offerNewest();
}

export function offerNewest() {
  byId("newest-decisions").hidden = !list.isBehind && !byId("decisions").scrollTop;
  byId("newest-events").hidden = !byId("events").scrollTop;
}

export function drawDecisions({ rows, older, matching }) {
  Object.assign(list, { rows, older, matching, wanted: FIRST_ROWS, isBehind: false });
  drawList();
}

// Put the newest rows on top of those that are there. If the two do not meet, the reader's win.
export function addNewerDecisions(report) {
  const { rows, older, matching } = report;
  const seam = older ? list.rows.findIndex(({ id }) => id === rows.at(-1).id) : -1;
  const isRead = isBeingRead(byId("decisions"));
  if (seam < 0 && !(older && isRead)) return drawDecisions(report);
  if (seam >= 0) {
    const all = [...rows, ...list.rows.slice(seam + 1)];
    list.rows = isRead ? all : all.slice(0, list.wanted);
    list.older = Math.max(0, matching - list.rows.length);
  }
  Object.assign(list, { matching, isBehind: seam < 0 });
  drawList();
}

export const lastDecision = () => list.rows.at(-1)?.id;

export function addOlderDecisions({ rows, older }) {
  list.rows = [...list.rows, ...rows];
  Object.assign(list, { older, wanted: list.rows.length });
  drawList();
}

export function drawEvents(events) {
  drawRows("events", events, idOf, eventRow);
  byId("received").textContent = events.length ? `${events[0].id.toLocaleString()} received` : "";
}
