
const spaced = (name) => name.replaceAll("_", " ");
const badge = (kind, text = spaced(kind)) => html("b", { class: "verdict " + kind }, text);
const quiet = (text) => html("p", { class: "quiet" }, text);
const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
const tokens = (count) => count?.toLocaleString("en") ?? "not reported";
const cost = (bill) => (bill.cost_usd === null ? `at most $${bill.charged_usd.toFixed(3)}` : `$${bill.cost_usd.toFixed(3)}`);

// An episode has a frame for each step, and one more if its last step changed the screen.
function frameCount({ episode }) {
  const last = episode?.steps.at(-1);
  return last ? episode.steps.length + Number(Boolean(last.screenshot_file) && last.screenshot_file !== last.seen_file) : 0;
}

// summaryOf is the part of a pane that no step changes.
function summaryOf(replay, chooser, withInstruction) {
  const { episode } = replay;
  const totals = episode && `${episode.steps.length} step${episode.steps.length === 1 ? "" : "s"} · ${seconds(episode.seconds)} · est. ${cost(episode)}`;
  return [
    html("div", { class: "toolbar" }, chooser, badge(replay.outcome), replay.earlier && badge("earlier", "earlier attempt"), episode && quiet(totals),
      withInstruction && episode && html("p", { class: "words instruction" }, episode.instruction)),
    episode ? claimsOf(replay) : html("p", { class: "words" }, replay.reason || "This job has no episode."),
  ];
}

function claimsOf({ episode, outcome, reason }) {
  const answers = episode.answers.flatMap((answer) => [
    html("p", {}, html("b", {}, answer.passed ? "Yes" : "No"), html("span", { class: "quiet" }, ` · ${answer.checker} · score ${answer.score}`)),
    answer.evidence && html("pre", {}, answer.evidence.trim()),
  ]);
  const unexplained = outcome === "not_measured" || answers.length === 0;
  return html("div", { class: "claims" },
    html("div", { class: "claim" }, html("h4", {}, episode.ending === "done_claimed" ? "The model's claim" : "The model's last words"),
      html("p", { class: "words" }, episode.final_text || "None."), html("code", { class: "quiet" }, episode.ending)),
    html("div", { class: "answer " + outcome }, html("h4", {}, "The checker's answer"),
      answers.length ? answers : html("p", {}, "None."), unexplained && html("p", { class: "words quiet" }, reason)));
}

// frameOf is the screenshot and the words of one step. An episode that has ended stays on its last frame.
function frameOf(replay, wanted) {
  const count = frameCount(replay);
  if (count === 0) return [];
  const { episode } = replay;
  const index = Math.min(wanted, count - 1);
  const step = episode.steps[index];
  if (!step) {
    return [screenOf(episode, episode.steps.at(-1).screenshot_file, null),
      html("div", { class: "step" }, html("h4", {}, "The end"), quiet("The desktop after the last action."))];
  }
  return [screenOf(episode, step.seen_file, drawActions(episode, index)), stepOf(step, episode.steps.length, wanted > index)];
}

function screenOf({ screen }, file, marks) {
  if (!file) return html("div", { class: "screen" }, quiet("No screenshot was kept."));
  const image = html("img", { src: file, ...screen, alt: "The desktop. If it is missing, keep the screenshots folder beside this page." });
  return html("a", { class: "screen", href: file, target: "_blank", title: "Open at full size" }, image, marks);
}

function stepOf(step, total, ended) {
  const fact = (name, value) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  const { usage } = step;
  return html("div", { class: "step" },
    html("h4", {}, `Step ${step.step_num} of ${total}`, ended && " · this episode ended here"),
    step.response ? html("p", { class: "words" }, step.response) : quiet(step.stop_reason ? "The model said nothing." : "The call got no answer."),
    step.thinking && html("details", {}, html("summary", {}, "Thinking"), html("p", { class: "words quiet" }, step.thinking)),
    step.actions.map(actOf),
    step.info.message && html("p", { class: "words quiet" }, step.info.message),
    step.sent_as_file && quiet("The model was sent this screenshot as a JPEG."),
    html("dl", { class: "facts" },
      fact("Tokens in", tokens(usage.input_tokens)), fact("Cache read", tokens(usage.cache_read_input_tokens)),
      fact("Cache write", tokens(usage.cache_creation_input_tokens)), fact("Tokens out", tokens(usage.output_tokens)),
      fact("Model", seconds(step.api_seconds)), fact("Desktop", seconds(step.environment_seconds)), fact("Est. cost", cost(step))));
}

function actOf(act) {
  const allowed = act.verdict === "allow";
  return html("div", { class: "act" },
    html("p", {}, badge(act.verdict, allowed ? "allowed" : "blocked"), " ", html("b", {}, spaced(act.action.kind) || "unknown action"),
      allowed && html("span", { class: "quiet" }, " " + spaced(act.status))),
    act.reason && html("p", { class: "words quiet" }, [act.rule, act.reason].filter(Boolean).join(": ")),
    html("pre", {}, act.script.trim() || act.input));
}

function stagesOf({ stages, episode }) {
  return stages.length > 0 && html("details", { class: "stages", ...(episode ? {} : { open: "" }) },
    html("summary", {}, "Stages"),
    html("ul", {}, stages.map((stage) => html("li", {}, html("b", {}, stage.id), " " + spaced(stage.status), stage.message && ": " + stage.message))),
    episode && html("p", { class: "quiet" }, "In the run's folder: ", html("code", {}, episode.dir)));
}
