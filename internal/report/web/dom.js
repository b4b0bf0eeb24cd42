"use strict";

const byId = (id) => document.getElementById(id);

// Control characters and direction overrides are spelt out, so that text cannot hide or reorder itself.
const visible = (text) =>
  text.replaceAll("\r\n", "\n").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (c) => "\\u" + c.codePointAt(0).toString(16).padStart(4, "0"));

// Every string reaches the page here, as a text node. A child that is empty, false or null is left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.replaceChildren(...children.flat().filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const setText = (id, ...children) => fill(byId(id), {}, children);
