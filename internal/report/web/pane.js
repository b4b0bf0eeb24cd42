
const spaced = (name) => name.replaceAll("_", " ");
const badge = (kind, text = spaced(kind)) => html("b", { class: "verdict " + kind }, text);
const quiet = (...text) => html("p", { class: "quiet" }, ...text);
const words = (text) => html("p", { class: "words" }, text);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
const cost = (bill) => `${bill.cost_usd === null ? "at most " : ""}$${(bill.cost_usd ?? bill.charged_usd).toFixed(3)}`;
const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
const outcomeOf = (replay) => (replay.running && replay.outcome === "not_measured" ? "running" : replay.outcome);

// titleOf tells a replay from the others of its task.
function titleOf({ job, attempt, earlier, several, stage }) {
  return [
    job.baseline && "baseline", job.arm, job.task.jobs.some(({ repeat }) => repeat > 1) && `repeat ${job.repeat}`,
    (earlier || attempt > 1) && `attempt ${attempt}`, several && stage,
  ].filter(Boolean).join(" · ");
}

// paneOf has the same four rows for every replay, so that two panes stay in line.
function paneOf(replay, frame, chooser, withInstruction) {
  const { episode } = replay;
  const totals = episode && [counted(episode.steps.length, "step"), seconds(episode.seconds), "est. " + cost(episode)];
  return html("section", { class: "pane card" },
    html("div", { class: "toolbar" },
      chooser, badge(outcomeOf(replay)), replay.earlier && badge("earlier", "earlier attempt"),
      replay.several && !replay.running && quiet(`the whole job: ${spaced(replay.job_outcome)}`),
      totals && html("p", { class: "quiet sums" }, totals.join(" · ")),
      withInstruction && episode && html("p", { class: "words instruction" }, episode.instruction)),
    html("div", { class: "picture" }, frame.picture),
    html("div", { class: "step" }, frame.step),
    html("div", { class: "result" }, troubleOf(replay), episode?.ending && claimsOf(episode), stagesOf(replay)));
}

// troubleOf is what went wrong other than a checker's no: an outage, a failed `expect`, a job that never started.
function troubleOf(replay) {
  const broken = replay.stages.filter(({ status }) => ["failed", "error", "not_run"].includes(status));
  const isUnexplained = broken.length === 0 && outcomeOf(replay) === "not_measured";
  if (broken.length === 0 && !isUnexplained) return null;
  return html("div", { class: "trouble" }, html("h4", {}, "What went wrong"),
    isUnexplained ? words(replay.reason) : broken.map((stage) => html("p", { class: "words" }, stageInWords(stage))));
}

const stageInWords = ({ id, status, message }) => [html("b", {}, id), " " + spaced(status), message && ": " + message];

function claimsOf({ ending, final_text: finalText, answers }) {
  return html("div", { class: "claims" },
    html("div", { class: "claim" },
      html("h4", {}, "The model's last words ", html("code", {}, ending)), words(finalText || "None.")),
    answers.length ? answers.map(answerOf) : html("div", { class: "answer" }, quiet("No checker answered.")));
}

function answerOf(answer) {
  const code = (text) => html("code", {}, text);
  return html("div", { class: answer.passed ? "answer passed" : "answer not_passed" },
    html("h4", {}, "The checker's answer ", code(answer.checker)),
    html("p", {}, html("b", {}, answer.passed ? "Yes" : "No"), ` · score ${answer.score}`),
    html("dl", {},
      answer.command && fact(`On the ${answer.where}`, code(answer.command)),
      fact("Passes when", answer.passes_when ? code(answer.passes_when) : "the command says so"),
      fact("Exit status", String(answer.exit_code)),
      fact("Evidence", answer.evidence.trim() ? html("pre", {}, answer.evidence.trimEnd()) : "none")));
}

function stagesOf({ stages, episode }) {
  return stages.length > 0 && html("details", { class: "stages" },
    html("summary", {}, "Stages"),
    html("ul", {}, stages.map((stage) => html("li", {}, stageInWords(stage)))),
    episode && quiet("In the run's folder: ", html("code", {}, episode.dir)));
}
