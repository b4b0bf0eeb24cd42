
// The address says what is shown, so that a step can be linked to and Back works:
// #task=3 is two arms side by side, #task=3&arm=1&repeat=2 one job, #task=3&show=0,4&step=2 any replays at any step.
const onlyJob = document.body.dataset.jobs === "1";
let task = null, shown = [], frame = 0, overviewScroll = 0;

const address = () => new URLSearchParams(location.hash.slice(1));
const wantedTask = () => Number(address().get("task")) || Number(onlyJob);

function route() {
  const number = wantedTask();
  const overview = byId("overview"), wasOverview = !overview.hidden;
  if (wasOverview) overviewScroll = scrollY;
  overview.hidden = number > 0;
  byId("viewer").hidden = !overview.hidden;
  if (wasOverview === overview.hidden) scrollTo(0, wasOverview ? 0 : overviewScroll);
  if (number > 0) number === task?.number ? openTask() : loadTask(number);
}

function loadTask(number) {
  [task, shown] = [null, []];
  for (const id of ["task-name", "instruction", "panes"]) setText(id);
  byId("stepper").hidden = byId("pairing").hidden = true;
  const script = html("script", { src: `tasks/${number}.js` });
  script.onload = () => script.remove();
  script.onerror = () => setText("instruction", `Cannot load tasks/${number}.js. Keep this page in its folder, beside tasks and screenshots.`);
  document.head.append(script);
}

// Each file in tasks/ calls this.
function taskLoaded(loaded) {
  if (loaded.number !== wantedTask()) return;
  task = loaded;
  openTask();
}

function openTask() {
  const wanted = address();
  const listed = (wanted.get("show") ?? "").split(",").slice(0, 2).map((i) => task.replays[parseInt(i)]).filter(Boolean);
  const job = task.replays.findLast((r) => String(r.column) === wanted.get("arm") && String(r.repeat) === wanted.get("repeat"));
  frame = (parseInt(wanted.get("step")) || 1) - 1;
  show(listed.length ? listed : job ? [job] : firstPair());
}

// partnerOf prefers another arm, then another result, then the same repeat.
function partnerOf(replay) {
  const merit = (r) => 8 * (r.column !== replay.column) + 4 * !r.earlier + 2 * disagree(r, replay) + (r.repeat === replay.repeat);
  return task.replays.filter((r) => r !== replay).sort((a, b) => merit(b) - merit(a))[0];
}

const disagree = (a, b) => a.outcome !== b.outcome && ![a.outcome, b.outcome].includes("not_measured");

function firstPair() {
  const current = task.replays.filter((r) => !r.earlier);
  const kinds = [...new Map(current.map((r) => [r.column + r.outcome, r])).values()];
  const first = current.find((a) => kinds.some((b) => a.column !== b.column && disagree(a, b))) ?? current[0];
  const partner = partnerOf(first);
  return partner && partner.column !== first.column ? [first, partner] : [first];
}

function show(replays) {
  shown = replays;
  setText("task-name", task.name);
  // Arms that were told different things each show their own instruction.
  const instructions = [...new Set(shown.map((r) => r.episode?.instruction).filter(Boolean))], differ = instructions.length > 1;
  setText("instruction", !differ && instructions[0]);
  setText("panes", shown.map((replay, i) => html("section", { class: "pane card" }, summaryOf(replay, chooserOf(i), differ), stagesOf(replay))));
  byId("pairing").hidden = task.replays.length < 2;
  byId("side-by-side").checked = shown.length > 1;
  const frames = Math.max(...shown.map(frameCount)), steps = Math.max(...shown.map((r) => r.episode?.steps.length ?? 0));
  setText("steps", Array.from({ length: frames }, (_, i) => {
    const button = html("button", {}, i < steps ? String(i + 1) : "End");
    button.onclick = () => goTo(i);
    return button;
  }));
  byId("stepper").hidden = frames === 0;
  goTo(frame);
}

function chooserOf(pane) {
  if (task.replays.length < 2) return null;
  const select = html("select", { "aria-label": "Episode" }, task.replays.map((r) => html("option", {},
    `${r.arm} · repeat ${r.repeat}`, (r.earlier || r.attempt > 1) && ` · attempt ${r.attempt}`, ` · ${spaced(r.outcome)}`)));
  select.selectedIndex = task.replays.indexOf(shown[pane]);
  select.onchange = () => show(shown.with(pane, task.replays[select.selectedIndex]));
  return select;
}

function goTo(wanted) {
  const steps = byId("steps"), buttons = [...steps.children];
  frame = Math.max(0, Math.min(wanted, buttons.length - 1));
  for (const [i, pane] of [...byId("panes").children].entries()) {
    const old = pane.querySelectorAll(".screen, .step");
    pane.firstChild.after(...frameOf(shown[i], frame));
    for (const node of old) node.remove();
  }
  for (const [i, button] of buttons.entries()) button.setAttribute("aria-current", i === frame);
  steps.scrollLeft = (buttons[frame]?.offsetLeft ?? 0) - steps.clientWidth / 2;
  byId("previous").disabled = frame === 0;
  byId("next").disabled = frame >= buttons.length - 1;
  history.replaceState(null, "", `#task=${task.number}&show=${shown.map((r) => task.replays.indexOf(r))}&step=${frame + 1}`);
}

byId("back").hidden = onlyJob;
byId("previous").onclick = () => goTo(frame - 1);
byId("next").onclick = () => goTo(frame + 1);
byId("side-by-side").onchange = ({ target }) => show(target.checked ? [shown[0], partnerOf(shown[0])] : [shown[0]]);
addEventListener("keydown", (event) => {
  if (byId("viewer").hidden || !task || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
  const to = { ArrowLeft: frame - 1, ArrowRight: frame + 1, Home: 0, End: Infinity }[event.key];
  if (to !== undefined) {
    event.preventDefault();
    goTo(to);
  } else if (event.key === "Escape") {
    location.hash = "";
  }
});
addEventListener("hashchange", route);
history.scrollRestoration = "manual";
route();
