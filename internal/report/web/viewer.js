
const hasOneJob = document.body.dataset.jobs === "1" && !document.body.dataset.version;
// shown is the replays in the panes, and place the step and its action, both from 0.
let shown = [], place = { step: 0, action: 0 };
// cameFrom is the reader's place in the overview.
let cameFrom = { scroll: 0, link: null };
// routes counts the addresses that were opened, so that a slow one cannot replace a later one.
let routes = 0;

const wantsEpisode = () => hasOneJob || address().has("job") || address().has("task");

function route({ oldURL = "" } = {}) {
  const overview = byId("overview"), viewer = byId("viewer");
  const isEntering = wantsEpisode() && viewer.hidden, isLeaving = !wantsEpisode() && !viewer.hidden;
  if (isEntering) {
    cameFrom = { scroll: scrollY, link: document.activeElement };
    byId("back").href = "#" + (oldURL.split("#")[1] ?? ""); // the overview's filters
    showNothing("");
  }
  [overview.hidden, viewer.hidden] = [wantsEpisode(), !wantsEpisode()];
  if (isEntering || isLeaving) {
    scrollTo(0, isLeaving ? cameFrom.scroll : 0);
    (isLeaving ? cameFrom.link : byId("task-name"))?.focus({ preventScroll: true });
  }
  routes++;
  if (wantsEpisode()) openAddress();
}

// openAddress says when the address's step is not there, unless the reader did not ask for that step.
async function openAddress({ isStepAsked = true } = {}) {
  const number = ++routes, wanted = address();
  try {
    const replays = await Promise.all(replaysAt(wanted, await loadJobs()).map(loadSteps));
    if (number !== routes) return;
    const index = (name) => Math.max(parseInt(wanted.get(name)) || 1, 1) - 1;
    show(replays);
    goTo({ step: index("step"), action: index("action") });
    const isMissing = isStepAsked && place.step < index("step");
    setText("missing", isMissing && `There is no step ${wanted.get("step")} here; this is the last.`);
  } catch (error) {
    if (number === routes) showNothing(error.message);
  }
}

function showNothing(why) {
  shown = [];
  for (const id of ["task-name", "instruction", "panes", "steps"]) setText(id);
  byId("stepper").hidden = byId("pairing").hidden = true;
  setText("missing", why);
}

// choose shows other replays at the same step.
function choose(replays) {
  history.replaceState(null, "", addressOf(replays, place.step, 0));
  openAddress({ isStepAsked: false });
}

function show(replays) {
  shown = replays;
  const { task } = shown[0].job;
  setText("task-name", task.name);
  // Arms that were told different things each show their own instruction.
  const instructions = [...new Set(shown.map(({ episode }) => episode?.instruction).filter(Boolean))];
  setText("instruction", instructions.length === 1 && instructions[0]);
  const panes = shown.map((replay, i) => paneOf(replay, chooserOf(i), instructions.length > 1));
  keepingFocus(() => {
    setText("panes", panes);
    setText("steps", stepListOf(shown));
  });
  byId("pairing").hidden = task.replays.length < 2 && shown.length < 2;
  byId("side-by-side").checked = shown.length > 1;
  byId("stepper").hidden = byId("steps").children.length === 0;
}

function chooserOf(pane) {
  const { replays } = shown[pane].job.task;
  if (replays.length < 2) return null;
  const select = html("select", { "aria-label": "Episode" },
    replays.map((replay) => html("option", {}, `${titleOf(replay)} · ${spaced(outcomeOf(replay))}`)));
  select.selectedIndex = replays.findIndex((replay) => nameOf(replay) === nameOf(shown[pane]));
  select.onchange = () => choose(shown.with(pane, replays[select.selectedIndex]));
  return select;
}

// keepingFocus makes a change, then gives the focus to whatever stands where the focused element stood.
function keepingFocus(change) {
  const path = [], focused = document.activeElement;
  for (let node = focused; node.parentElement; node = node.parentElement) {
    path.unshift([...node.parentElement.children].indexOf(node));
  }
  change();
  if (focused.isConnected) return;
  path.reduce((node, i) => node?.children[i], document.documentElement)?.focus({ preventScroll: true });
  if (document.activeElement === document.body) byId("task-name").focus({ preventScroll: true });
}

const actionCount = (step) => Math.max(1, ...shown.map(({ episode }) => episode?.steps[step]?.acts.length ?? 0));

function goTo(wanted) {
  const frames = byId("steps").children.length;
  const step = Math.max(0, Math.min(wanted.step, frames - 1));
  place = { step, action: Math.min(wanted.action, actionCount(step) - 1) };
  keepingFocus(() => {
    for (const [i, pane] of [...byId("panes").children].entries()) {
      const frame = frameOf(shown[i], place);
      fill(pane.querySelector(".picture"), {}, [frame.picture]);
      fill(pane.querySelector(".step"), {}, frame.step);
    }
  });
  markStep(step, true);
  showPosition();
  setText("missing");
  history.replaceState(null, "", addressOf(shown, step, place.action));
}

// The buttons are never disabled, because that would take the focus from them.
function showPosition() {
  const steps = Math.max(...shown.map(({ episode }) => episode?.steps.length ?? 0)), actions = actionCount(place.step);
  setText("position", place.step < steps ? `Step ${place.step + 1} of ${steps}` : "End",
    actions > 1 && ` · action ${place.action + 1} of ${actions}`);
  byId("previous").setAttribute("aria-disabled", place.step === 0 && place.action === 0);
  byId("next").setAttribute("aria-disabled", following() === place);
}

function following() {
  if (place.action + 1 < actionCount(place.step)) return { ...place, action: place.action + 1 };
  return place.step + 1 < byId("steps").children.length ? { step: place.step + 1, action: 0 } : place;
}

function preceding() {
  if (place.action > 0) return { ...place, action: place.action - 1 };
  return place.step > 0 ? { step: place.step - 1, action: Infinity } : place;
}

function onKey(event) {
  if (byId("viewer").hidden || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") {
    if (byId("position").ariaExpanded === "true") showStepList(false);
    else if (!hasOneJob) byId("back").click();
    return;
  }
  const atStep = (step) => ({ step, action: 0 });
  const inList = byId("steps").contains(event.target) &&
    { ArrowUp: atStep(place.step - 1), ArrowDown: atStep(place.step + 1) };
  const moves = { ArrowLeft: preceding(), ArrowRight: following(), Home: atStep(0), End: atStep(Infinity), ...inList };
  if (shown.length === 0 || !moves[event.key]) return;
  event.preventDefault();
  goTo(moves[event.key]);
}

byId("back").hidden = hasOneJob;
byId("previous").onclick = () => goTo(preceding());
byId("next").onclick = () => goTo(following());
byId("position").onclick = () => {
  const isFolded = !byId("steps").checkVisibility();
  showStepList(isFolded);
  if (byId("steps").checkVisibility()) byId("steps").children[place.step].focus();
};
byId("side-by-side").onchange = ({ target }) => choose(target.checked ? [shown[0], partnerOf(shown[0])] : [shown[0]]);
addEventListener("keydown", onKey);
addEventListener("hashchange", route);
history.scrollRestoration = "manual";
route();
