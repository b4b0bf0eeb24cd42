
// drawAct gives the picture of one action, in the screenshot's own pixels.
function drawAct({ action, mark, status }, label, screen) {
  const unit = screen.width / 64;
  const { region } = action;
  if (!mark && !region) return null;
  const shapes = region ? [svg("rect", boxOf(region))] : shapesOf(action, mark, unit);
  const captionAt = region ? { x: region.left, y: region.top + unit / 2 } : mark.at;
  return svg("svg", { viewBox: `0 0 ${screen.width} ${screen.height}`, "aria-hidden": "true" },
    svg("g", { class: status === "executed" ? "sent" : "unsent" }, shapes, caption(label, captionAt, unit, screen)));
}

const boxOf = ({ left, top, right, bottom }) => ({ x: left, y: top, width: right - left, height: bottom - top });

const ringsOf = {
  double_click: [0.8, 1.25], triple_click: [0.6, 1, 1.4], left_mouse_down: [0.6], left_mouse_up: [0.6],
  mouse_move: [], left_click_drag: [], scroll: [], cursor_position: [],
};
const headings = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

function shapesOf(action, { from, at }, unit) {
  const ring = (point, radius) => svg("circle", { cx: point.x, cy: point.y, r: radius * unit });
  const dot = (point) => svg("circle", { class: "dot", cx: point.x, cy: point.y, r: unit / 4 });
  const rings = (ringsOf[action.kind] ?? [1]).map((radius) => ring(at, radius));
  if (from && (from.x !== at.x || from.y !== at.y)) return [dot(from), ring(from, 0.6), arrow(from, at, unit)];
  if (!action.direction) return [dot(at), ...rings];
  const [x, y] = headings[action.direction];
  return [dot(at), arrow(at, { x: at.x + 3 * unit * x, y: at.y + 3 * unit * y }, unit)];
}

function arrow(from, to, unit) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const barb = (turn) => `${to.x - unit * Math.cos(angle + turn)} ${to.y - unit * Math.sin(angle + turn)}`;
  return svg("path", { d: `M${from.x} ${from.y}L${to.x} ${to.y}M${barb(0.5)}L${to.x} ${to.y}L${barb(-0.5)}` });
}

// The caption stands on the side that has room, and above the line of a sideways arrow.
function caption(label, at, unit, screen) {
  const isOnLeft = at.x > screen.width * 0.75;
  return svg("text", {
    x: at.x + (isOnLeft ? -1.7 : 1.7) * unit,
    y: Math.max(at.y - unit, 1.6 * unit),
    "font-size": 1.5 * unit,
    "text-anchor": isOnLeft ? "end" : "start",
  }, label);
}

// drawZoom gives the part of the screen that a zoom showed the model.
function drawZoom({ action, screenshot_file: file }, screen) {
  const { x, y, width, height } = boxOf(action.region);
  // The inner picture clips the screenshot to the region, whatever shape the page gives the outer one.
  return svg("svg", { class: "zoomed", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The region" },
    svg("svg", { width, height, viewBox: `${x} ${y} ${width} ${height}` }, svg("image", { href: file, ...screen })));
}
