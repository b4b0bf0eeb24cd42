
// An address names episodes as the run's folder does, so that it means the same in a later report:
//   #job=GROUP/KEY[/ATTEMPT[/STAGE]][&job=...][&step=N[&action=N]]
//   #task=GROUP/KEY is the two arms that differ most on that job's task.

// No name holds a space, so a plus sign that was not escaped is itself.
const address = () => new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));

const nameOf = ({ job, attempt, stage }) => [job.name, attempt, stage].filter(Boolean).join("/");

function addressOf(replays, step, action) {
  const escaped = (replay) => encodeURIComponent(nameOf(replay)).replaceAll("%2F", "/").replaceAll("%3A", ":");
  const jobs = replays.map((replay) => "job=" + escaped(replay)).join("&");
  return `#${jobs}&step=${step + 1}${action > 0 ? `&action=${action + 1}` : ""}`;
}

// replaysAt finds what an address names, or throws an error that says what is not there.
function replaysAt(wanted, jobs) {
  if (wanted.has("job")) return wanted.getAll("job").slice(0, 2).map((name) => replayNamed(name, jobs));
  return firstPair(replayNamed(wanted.get("task") ?? jobs.keys().next().value, jobs).job.task);
}

function replayNamed(name, jobs) {
  const [group, key, attempt, stage] = name.split("/");
  const job = jobs.get(`${group}/${key}`);
  if (!job) throw new Error(`This report has no job ${[group, key].filter(Boolean).join("/")}.`);
  const number = attempt ? Number(attempt) : job.replays.at(-1).attempt;
  const replays = job.replays.filter((replay) => replay.attempt === number);
  if (replays.length === 0) throw new Error(`In this report, the job ${job.name} has no attempt ${attempt}.`);
  // Of several episodes, the first that did not pass is the one that decided the job.
  const replay = stage
    ? replays.find((other) => other.stage === stage)
    : replays.find((other) => other.outcome !== "passed") ?? replays[0];
  if (!replay) throw new Error(`In this report, attempt ${number} of ${job.name} has no episode ${stage}.`);
  return replay;
}

const disagree = (a, b) => a.outcome !== b.outcome && ![a.outcome, b.outcome].includes("not_measured");

// partnerOf prefers, in this order, what is listed in `merits`.
function partnerOf(replay) {
  const merits = (other) => [
    other.job.baseline === replay.job.baseline && other.job.arm !== replay.job.arm,
    other.attempt > 0 && !other.earlier,
    other.stage === replay.stage,
    disagree(other, replay),
    other.job.repeat === replay.job.repeat,
  ].reduce((sum, holds) => 2 * sum + holds, 0);
  const others = replay.job.task.replays.filter((other) => nameOf(other) !== nameOf(replay));
  return others.sort((a, b) => merits(b) - merits(a))[0];
}

function firstPair(task) {
  const current = task.replays.filter((replay) => !replay.earlier && !replay.job.baseline);
  const kinds = [...new Map(current.map((replay) => [replay.job.arm + replay.outcome, replay])).values()];
  const isContested = (a) => kinds.some((b) => a.job.arm !== b.job.arm && a.stage === b.stage && disagree(a, b));
  const first = current.find(isContested) ?? current[0];
  const partner = partnerOf(first);
  return partner && partner.job.arm !== first.job.arm ? [first, partner] : [first];
}
