// Switches between the panels of a section, and two small tools for the other scripts.

const byId = (id) => document.getElementById(id);

// Children that are strings become text nodes, so nothing that a model wrote is ever parsed as markup.
function element(tag, attributes = {}, ...children) {
  const [name, inSvg] = tag.split(":").reverse();
  const node = inSvg ? document.createElementNS(byId("map").namespaceURI, name) : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

for (const control of document.querySelectorAll("[data-switch]")) {
  const panels = document.querySelectorAll(`[data-panel="${control.dataset.switch}"]`);
  const buttons = control.querySelectorAll("button");
  const show = (chosen) => {
    panels.forEach((panel, position) => (panel.hidden = position !== chosen));
    buttons.forEach((button, position) => button.setAttribute("aria-pressed", position === chosen));
  };
  buttons.forEach((button, position) => button.addEventListener("click", () => show(position)));
  control.addEventListener("change", () => show(control.selectedIndex));
  // After a reload, a browser restores a list's choice and sends no event.
  if (!buttons.length) addEventListener("pageshow", () => show(control.selectedIndex));
}
