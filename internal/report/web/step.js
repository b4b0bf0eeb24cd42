
// An episode has a frame for each step, and one more for a screenshot that no step has answered.
function frameCount({ episode }) {
  if (!episode) return 0;
  const last = episode.steps.at(-1);
  return episode.steps.length + Number(last ? last.acts.some((act) => act.screenshot_file) : Boolean(episode.last));
}

// frameOf is the picture and the words of one action of one step. An episode that has ended stays on its last frame.
function frameOf(replay, place) {
  const { episode } = replay, count = frameCount(replay);
  if (count === 0) return { picture: quiet(replay.running ? "No screenshot yet." : "No screenshot."), step: [] };
  const index = Math.min(place.step, count - 1), step = episode.steps[index];
  if (!step) {
    const what = episode.steps.length ? "The desktop after the last action." : "The desktop before the first step.";
    const heading = html("h4", {}, episode.running ? "The newest screenshot" : "The end");
    return { picture: screenOf(episode, episode.last), step: [heading, quiet(what)] };
  }
  const isPast = place.step > index;
  const chosen = Math.min(isPast ? Infinity : place.action, step.acts.length - 1), act = step.acts[chosen];
  const marks = act && drawAct(act, numberOf(step, chosen) + captionOf(act), episode.screen);
  const heading = html("h4", {}, `Step ${index + 1} of ${episode.steps.length}`,
    step.acts.length > 1 && ` · action ${chosen + 1} of ${step.acts.length}`,
    isPast && !episode.running && " · this episode ended here");
  const acts = step.acts.map((_, i) => actOf(episode, index, i, i === chosen));
  return {
    picture: screenOf(episode, act?.met ?? step.seen, marks),
    step: [heading, ...eventsOf(step), ...speechOf(episode, step), ...acts, factsOf(episode, step)],
  };
}

const numberOf = (step, i) => (step.acts.length > 1 ? `${i + 1}. ` : "");
const captionOf = ({ action: { kind, direction, amount }, verdict }) =>
  (direction ? `scroll ${direction} ${amount ?? 0}` : spaced(kind)) + (verdict === "block" ? ", rejected" : "");
const sizeOf = ({ width, height }) => `${width}×${height}`;
const isScaled = (episode) => sizeOf(episode.model_screen) !== sizeOf(episode.screen);
const failedSends = (step) => step.sends.filter((send) => send.cause);

function screenOf({ screen }, file, marks) {
  if (!file) return quiet("No screenshot was kept.");
  const alt = "The desktop. If it is missing, keep the screenshots folder beside this page.";
  // The key keeps one step's marks from standing on another's picture while this one loads.
  return html("a", { class: "screen", href: file, target: "_blank", title: "Open at full size" },
    html("img", { src: file, "data-key": file, ...screen, alt }), marks);
}

// eventsOf says what happened to a step's call before the model answered it.
function eventsOf(step) {
  const causes = [...new Set(failedSends(step).map((send) => spaced(send.cause)))].join(", ");
  const waited = step.sends.reduce((sum, send) => sum + (send.waited_seconds ?? 0), 0);
  return [
    step.new_conversation && "A new conversation began here, with an account of the steps so far.",
    step.sends.length > 1 &&
      `The call was sent ${step.sends.length} times (${causes}), with ${seconds(waited)} of waits.`,
  ].map((text) => text && html("p", { class: "event" }, text));
}

const isUnderWay = (episode, step) => episode.running && step === episode.steps.at(-1);
const isAwaited = (episode, step) => isUnderWay(episode, step) && !step.stop_reason;

function speechOf(episode, step) {
  if (!step.stop_reason) return [quiet(isAwaited(episode, step) ? "No answer yet." : "The call got no answer.")];
  const { refusal } = step;
  return [
    step.thinking && html("p", { class: "words thinking" }, html("b", {}, "Thinking "), step.thinking),
    step.words && words(step.words),
    stoppedEarly(step) && html("p", { class: "event" }, `The model stopped: ${spaced(step.stop_reason)}.`,
      refusal && ` ${refusal.category}: ${refusal.explanation}`),
  ];
}

const stoppedEarly = (step) => !["", "end_turn", "tool_use"].includes(step.stop_reason);

function actOf(episode, stepIndex, i, isChosen) {
  const step = episode.steps[stepIndex], act = step.acts[i], isBlocked = act.verdict === "block";
  const isTyping = act.action.kind === "type" && act.action.text && !isBlocked;
  const name = numberOf(step, i) + (isTyping ? "type" : act.summary);
  const isOneOfSeveral = step.acts.length > 1;
  const title = isOneOfSeveral ? html("button", { title: "Show the screen that it met" }, name) : html("b", {}, name);
  if (isOneOfSeveral) title.onclick = () => goTo({ step: stepIndex, action: i });
  const wentOn = isBlocked && i === step.acts.length - 1 && stepIndex + 1 < episode.steps.length;
  const hasPoints = /"(coordinate|region)"/.test(act.input);
  const input = [
    html("pre", {}, act.input),
    hasPoints && isScaled(episode) && quiet(`Points are on the ${sizeOf(episode.model_screen)} that the model sees.`),
  ];
  return html("div", { class: "act", "aria-current": isChosen && isOneOfSeveral },
    html("p", {}, title, " ", statusOf(act, isUnderWay(episode, step))),
    isTyping && html("p", { class: "words typed" }, act.action.text.replaceAll("\n", "↵\n").replaceAll("\t", "⇥")),
    act.action.region && act.screenshot_file && drawZoom(act, episode.screen),
    act.reason && html("p", { class: "words quiet" }, [act.rule, act.reason].filter(Boolean).join(": ")),
    isBlocked ? input : html("details", {}, html("summary", {}, act.script ? "Call and script" : "Call"),
      input, act.script && html("pre", {}, act.script.trim())),
    wentOn && quiet("Nothing of this turn ran. The model was told why, and went on."));
}

function statusOf({ status }, isGoing) {
  if (status === "executed") return null;
  if (status === "blocked") return badge(status, "rejected");
  return isGoing ? badge("running", status === "cut_off" ? "under way" : "to come") : badge(status);
}

function factsOf(episode, step) {
  const tokens = (count) => count?.toLocaleString("en") ?? "not reported";
  const { usage } = step;
  return html("dl", { class: "facts" },
    fact("Tokens in", tokens(usage.input_tokens)), fact("Cache read", tokens(usage.cache_read_input_tokens)),
    fact("Cache write", tokens(usage.cache_creation_input_tokens)), fact("Tokens out", tokens(usage.output_tokens)),
    fact("Model", seconds(step.api_seconds)), fact("Desktop", seconds(step.environment_seconds)),
    fact("Est. cost", cost(step)),
    (isScaled(episode) || step.sent_as_jpeg) &&
      fact("Screen sent", `${sizeOf(episode.model_screen)}${step.sent_as_jpeg ? " JPEG" : ""}`));
}
