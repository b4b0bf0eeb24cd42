
// drawActions gives the picture of one step's actions, in the screenshot's own pixels.
function drawActions(episode, index) {
  const { width, height } = episode.screen;
  const unit = width / 64;
  const marks = [];
  // An action without a point acts where an earlier one left the pointer.
  let pointer = null;
  for (const [i, step] of episode.steps.slice(0, index + 1).entries()) {
    for (const { action, status } of step.actions) {
      const at = action.at ?? pointer;
      const shapes = i === index && at ? shapesOf(action, action.from ?? pointer, at, unit) : [];
      if (shapes.length) {
        const sent = status === "executed" ? "" : " unsent";
        marks.push(svg("g", { class: action.kind + sent }, shapes, caption(action, at, unit, episode.screen)));
      }
      if (status === "executed" || i === index) pointer = at;
    }
  }
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" }, marks);
}

function shapesOf(action, from, at, unit) {
  const ring = (point, r) => svg("circle", { cx: point.x, cy: point.y, r: r * unit });
  const dot = (point) => svg("circle", { class: "dot", cx: point.x, cy: point.y, r: unit / 4 });
  switch (action.kind) {
    case "left_click": case "right_click": case "middle_click":
      return [dot(at), ring(at, 1)];
    case "double_click":
      return [dot(at), ring(at, 0.8), ring(at, 1.25)];
    case "triple_click":
      return [dot(at), ring(at, 0.6), ring(at, 1), ring(at, 1.4)];
    case "mouse_move":
      return [dot(at)];
    case "left_click_drag":
      return from ? [dot(from), ring(from, 0.6), arrow(from, at, unit)] : [dot(at)];
    case "scroll":
      return [dot(at), arrow(at, { x: at.x, y: at.y + (action.direction === "up" ? -3 : 3) * unit }, unit)];
  }
  return [];
}

function arrow(from, to, unit) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const barb = (turn) => `${to.x - unit * Math.cos(angle + turn)} ${to.y - unit * Math.sin(angle + turn)}`;
  return svg("path", { d: `M${from.x} ${from.y}L${to.x} ${to.y}M${barb(0.5)}L${to.x} ${to.y}L${barb(-0.5)}` });
}

// The caption stands on the side that has room.
function caption(action, at, unit, screen) {
  const left = at.x > screen.width * 0.75;
  return svg("text", {
    x: at.x + (left ? -1.9 : 1.9) * unit,
    y: Math.min(Math.max(at.y + 0.45 * unit, 1.4 * unit), screen.height - 0.4 * unit),
    "font-size": 1.3 * unit,
    "text-anchor": left ? "end" : "start",
  }, action.kind === "scroll" ? `scroll ${action.direction} ${action.amount ?? 0}` : spaced(action.kind));
}
