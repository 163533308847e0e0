// Elements are built from nodes and strings, never from markup, so a document's text stays text.

export const byId = (id) => document.getElementById(id);

export const html = (tag, ...content) => fill(document.createElement(tag), ...content);

export const svg = (tag, ...content) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);

function fill(element, { style = {}, ...attributes } = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (typeof value === "boolean") element.toggleAttribute(name, value);
    else element.setAttribute(name, value);
  }
  // The Content-Security-Policy forbids the style attribute, but not the object model.
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const child of children.flat(Infinity)) element.append(child);
  return element;
}

/** Replaces an element's children. The focus stays with the control that has the same `data-key`. */
export function redraw(id, children) {
  const element = byId(id);
  const key = element.contains(document.activeElement) ? document.activeElement.dataset.key : undefined;
  element.replaceChildren(...children);
  const controls = [...element.querySelectorAll("[data-key]")];
  controls.find((control) => control.dataset.key === key)?.focus({ preventScroll: true });
}
