// Building the page. Text only ever goes in as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export const shortHook = (hook) => hook.replace(/^builtin\//, "");

export function hookName(className, hook) {
  const name = element("bdi", "", shortHook(hook));
  return Object.assign(element("span", className, name), { title: hook });
}

// Show `items` in order. Nodes that are already there stay, and so stay open and focused.
export function reconcile(parent, items, keyOf, build) {
  const wanted = new Set(items.map((item) => String(keyOf(item))));
  const kept = new Map();
  for (const node of [...parent.children]) {
    if (wanted.has(node.dataset.key)) kept.set(node.dataset.key, node);
    else node.remove();
  }
  let next = parent.firstElementChild;
  return items.map((item) => {
    const key = String(keyOf(item));
    const node = kept.get(key) ?? build(item);
    node.dataset.key = key;
    if (node === next) next = node.nextElementSibling;
    else parent.insertBefore(node, next);
    return node;
  });
}

export const formatTime = (seconds, options) => new Date(seconds * 1000).toLocaleString([], options);
export const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const DATE = { month: "short", day: "numeric" };
