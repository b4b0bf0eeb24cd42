
// morph makes a node's children like the fresh ones. It keeps each node that it can, and with it the reader's
// place: the focus, a selection, what is scrolled, opened, typed or filtered out.
function morph(parent, children) {
  const fresh = children.filter(Boolean);
  let next = parent.firstChild;
  const dropNext = () => {
    const dropped = next;
    next = next.nextSibling;
    dropped.remove();
  };
  for (const [i, child] of fresh.entries()) {
    const isWantedLater = (node) => node instanceof Element && fresh.slice(i).some((later) => isKin(node, later));
    while (next && !isKin(next, child) && !isWantedLater(next)) dropNext();
    if (next && isKin(next, child)) {
      update(next, child);
      next = next.nextSibling;
    } else {
      parent.insertBefore(child, next);
    }
  }
  while (next) dropNext();
}

// isKin says that one node may become the other. A data-key keeps apart those that must not.
function isKin(a, b) {
  const kind = (node) => [node.nodeName, node.id, node.dataset?.key, node.matches?.("section, div") && node.className];
  return kind(a).join() === kind(b).join();
}

const readersAttributes = ["open", "hidden"];

function update(node, fresh) {
  if (!(node instanceof Element)) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (readersAttributes.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  [node.onclick, node.onchange] = [fresh.onclick ?? node.onclick, fresh.onchange ?? node.onchange];
  morph(node, [...fresh.childNodes]);
}
