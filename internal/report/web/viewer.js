
const hasOneJob = document.body.dataset.jobs === "1" && !document.body.dataset.version;
// shown is the replays in the panes, and place the step and its action, both from 0.
let shown = [], place = { step: 0, action: 0 };
// cameFrom is the reader's place in the overview.
let cameFrom = { scroll: 0, link: null };
// routes counts the addresses that were opened, so that a slow one cannot replace a later one.
let routes = 0;

const wantsEpisode = () => hasOneJob || address().has("job") || address().has("task");

function route() {
  const overview = byId("overview"), viewer = byId("viewer");
  const isEntering = wantsEpisode() && viewer.hidden, isLeaving = !wantsEpisode() && !viewer.hidden;
  if (isEntering) {
    cameFrom = { scroll: scrollY, link: document.activeElement };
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

const replaysOf = async (wanted) => Promise.all(replaysAt(wanted, await loadJobs()).map(loadSteps));

// openAddress says when the address's step is not there, unless the reader did not ask for that step.
async function openAddress({ isStepAsked = true } = {}) {
  const number = ++routes, wanted = address();
  try {
    const replays = await replaysOf(wanted);
    if (number !== routes) return;
    const index = (name) => Math.max(parseInt(wanted.get(name)) || 1, 1) - 1;
    show(replays, { step: index("step"), action: index("action") });
    revealStep();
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

const isShowingRunning = () => shown.some((replay) => replay.running);

// refreshEpisode loads the shown replays again, and leaves the reader where they are.
async function refreshEpisode() {
  if (shown.length === 0) return openAddress();
  const number = routes, replays = await replaysOf(address());
  if (number === routes) show(replays, place);
}

function show(replays, wanted) {
  shown = replays;
  const { task } = shown[0].job, told = instructions();
  const names = new Set(shown.map(({ job }) => [job.task.name, job.task.title].filter(Boolean).join(" · ")));
  morph(byId("task-name"), [html("span", {}, [...names].join(" | "))]);
  morph(byId("instruction"), [told.length === 1 && html("span", {}, told[0])]);
  morph(byId("steps"), stepListOf(shown));
  byId("pairing").hidden = task.replays.length < 2 && shown.length < 2;
  byId("side-by-side").checked = shown.length > 1;
  byId("stepper").hidden = byId("steps").children.length === 0;
  draw(wanted);
}

const instructions = () => [...new Set(shown.map(({ episode }) => episode?.instruction).filter(Boolean))];

function chooserOf(replay, pane) {
  const { replays } = replay.job.task;
  if (replays.length < 2) return null;
  const select = html("select", { "aria-label": "Episode" }, replays.map((other) =>
    html("option", { value: nameOf(other) }, `${titleOf(other)} · ${spaced(outcomeOf(other))}`)));
  select.onchange = ({ target }) => choose(shown.with(pane, replays[target.selectedIndex]));
  return select;
}

const actionCount = (step) => Math.max(1, ...shown.map(({ episode }) => episode?.steps[step]?.acts.length ?? 0));

function goTo(wanted) {
  draw(wanted);
  revealStep();
  setText("missing");
}

function draw(wanted) {
  const step = Math.max(0, Math.min(wanted.step, byId("steps").children.length - 1));
  place = { step, action: Math.min(wanted.action, actionCount(step) - 1) };
  // Arms that were told different things each show their own instruction.
  const withInstruction = instructions().length > 1, panes = byId("panes");
  morph(panes, shown.map((replay, i) => paneOf(replay, frameOf(replay, place), chooserOf(replay, i), withInstruction)));
  for (const [i, replay] of shown.entries()) {
    const select = panes.children[i].querySelector("select");
    if (select && select.value !== nameOf(replay)) select.value = nameOf(replay);
  }
  markStep(step);
  showPosition();
  history.replaceState(null, "", addressOf(shown, step, place.action));
}

// The buttons are never disabled, because that would take the focus from them.
function showPosition() {
  const steps = Math.max(...shown.map(({ episode }) => episode?.steps.length ?? 0));
  setText("position", place.step < steps ? `Step ${place.step + 1} of ${steps}` : "End");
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
  revealStep();
  byId("steps").children[place.step].focus({ preventScroll: true });
};
byId("side-by-side").onchange = ({ target }) => choose(target.checked ? [shown[0], partnerOf(shown[0])] : [shown[0]]);
addEventListener("keydown", onKey);
addEventListener("hashchange", route);
history.scrollRestoration = "manual";
route();
