
// stepListOf has a button for each frame, with a line for each replay.
function stepListOf(replays) {
  const frames = Math.max(...replays.map(frameCount)), parting = partingStep(replays);
  const sides = replays.length > 1 ? ["left", "right"] : [""];
  return Array.from({ length: frames }, (_, i) => {
    const lines = replays.map((replay, pane) => i < frameCount(replay) && lineOf(replay, i, sides[pane]));
    const isStep = replays.some(({ episode }) => episode?.steps[i]);
    const button = html("button", { tabindex: -1 },
      html("b", {}, isStep ? String(i + 1) : "End"),
      html("span", {}, i === parting && html("i", { class: "flag" }, "they part here"), lines));
    button.onclick = () => {
      showStepList(false);
      goTo({ step: i, action: 0 });
    };
    return button;
  });
}

function lineOf({ episode }, i, side) {
  const step = episode.steps[i];
  const line = (flags, text) => html("span", { class: "line " + side }, flags, text);
  if (!step) return line([], html("span", { class: "quiet" }, "the last screenshot"));
  const flags = flagsOf(episode, step).map(([kind, text]) => html("i", { class: "flag " + kind }, text));
  return line(flags, step.acts.map((act) => act.summary).join("; ") || step.words?.slice(0, 100));
}

function flagsOf(episode, step) {
  const has = (...statuses) => step.acts.some((act) => statuses.includes(act.status));
  return [
    isAwaited(episode, step) && ["note", "calling"],
    !isUnderWay(episode, step) && (!step.stop_reason || has("failed", "cut_off", "not_sent")) && ["bad", "error"],
    has("blocked") && ["bad", "rejected"],
    stoppedEarly(step) && ["bad", spaced(step.stop_reason)],
    step.new_conversation && ["note", "new conversation"],
    step.sends.length > 1 && ["warn", `sent ${step.sends.length}×`],
  ].filter(Boolean);
}

// partingStep is the first step at which two episodes do different things, or -1.
function partingStep(replays) {
  const [left, right] = replays.map(({ episode }) => episode);
  if (!left || !right) return -1;
  return left.steps.findIndex((step, i) => {
    const other = right.steps[i];
    if (!other || isAwaited(left, step) || isAwaited(right, other)) return false;
    return step.acts.length !== other.acts.length || !step.stop_reason !== !other.stop_reason ||
      step.acts.some((act, k) => !isSameAct(act, other.acts[k], left.screen, right.screen));
  });
}

// Two clicks on one button rarely hit the same pixel, so points within a hundredth of the screen's width are the same.
function isSameAct(a, b, screenA, screenB) {
  const coordinates = ({ action: { from, at, region } }, { width }) =>
    [from, at, region].flatMap((part) => Object.values(part ?? {})).map((value) => value / width);
  const [ofA, ofB] = [coordinates(a, screenA), coordinates(b, screenB)];
  const isNear = ofA.length === ofB.length && ofA.every((value, i) => Math.abs(value - ofB[i]) <= 0.01);
  const isAlike = ["kind", "text", "direction", "amount", "repeat"].every((key) => a.action[key] === b.action[key]);
  return isNear && isAlike && a.verdict === b.verdict;
}

// markStep moves the list's one tab stop to the step.
function markStep(index) {
  const list = byId("steps"), current = list.children[index], hadFocus = list.contains(document.activeElement);
  for (const button of list.children) {
    button.setAttribute("aria-current", button === current);
    button.tabIndex = button === current ? 0 : -1;
  }
  if (hadFocus) current?.focus({ preventScroll: true });
}

// revealStep scrolls the list, but not the page.
function revealStep() {
  const list = byId("steps"), current = list.querySelector("[aria-current=true]");
  if (!current) return;
  const top = current.offsetTop - list.scrollTop;
  if (top < 0 || top + current.offsetHeight > list.clientHeight) list.scrollTop += top - list.clientHeight / 2;
}

// A narrow window has room for the list only when it is asked for.
function showStepList(isShown) {
  const hadFocus = byId("steps").contains(document.activeElement);
  byId("position").setAttribute("aria-expanded", isShown);
  if (hadFocus && !byId("steps").checkVisibility()) byId("position").focus();
}
