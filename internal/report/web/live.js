
// A page that cuaplan view serves asks for news, and fills itself in.
const pauseMilliseconds = 1500;

async function follow() {
  try {
    if (!document.hidden) await takeNews(await load("news.js"));
  } catch {
    setText("stale", "No news: cuaplan view has stopped, or cannot be reached.");
  }
  setTimeout(follow, pauseMilliseconds);
}

async function takeNews({ version, slots, trouble }) {
  if (!byId("overview").hidden) morph(byId("slots"), slots.map(tileOf));
  const hasChanged = version !== document.body.dataset.version;
  if (hasChanged) await refreshPage();
  setText("stale", trouble && `No news: ${trouble}`);
  if (wantsEpisode() && (hasChanged || isShowingRunning())) await refreshEpisode();
}

function tileOf(slot) {
  const doing = [
    slot.stage || "not running", slot.steps > 0 && `step ${slot.steps}`,
    slot.screenshot && `${ago(slot.quiet_seconds)} ago`,
  ];
  return html("a", { class: "card", href: `${slot.address}&step=${Math.max(slot.steps, 1)}` },
    html("span", { class: "screen" }, slot.screenshot && html("img", { src: slot.screenshot, alt: "" })),
    html("span", { class: "line" }, html("b", {}, slot.task), " · " + slot.arm),
    html("span", { class: "line quiet" }, doing.filter(Boolean).join(" · ")),
    html("span", { class: "line quiet" }, slot.name));
}

const ago = (elapsed) => (elapsed < 120 ? `${Math.max(Math.round(elapsed), 0)} s` : `${Math.round(elapsed / 60)} min`);

async function refreshPage() {
  const response = await fetch(location.pathname);
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  // A run turns out to be a mock one when it first meets its endpoint, and then needs the banner.
  if (fresh.title !== document.title) return location.reload();
  for (const part of ["header", "#figures", "footer"]) {
    morph(document.querySelector(part), [...fresh.querySelector(part).childNodes]);
  }
  restoreFilters();
  document.body.dataset.version = fresh.body.dataset.version;
  forgetJobs();
}

if (document.body.dataset.version) follow();
