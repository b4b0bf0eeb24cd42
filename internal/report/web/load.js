
// load gives the data of one of the scripts beside the page, each of which calls loaded.
function load(file) {
  return new Promise((resolve, reject) => {
    const script = html("script", { src: file });
    script.onload = script.onerror = () => {
      script.remove();
      if (script.data) resolve(script.data);
      else reject(new Error(`Cannot load ${file}. ${whyMissing()}`));
    };
    document.head.append(script);
  });
}

function loaded(data) {
  document.currentScript.data = data;
}

const whyMissing = () => (document.body.dataset.version
  ? "The terminal of cuaplan view says why, unless that has been stopped."
  : "Keep this page in its folder, beside jobs and screenshots.");

let jobsByName = null;

// loadJobs gives every job by its name. A job knows its task, and a replay its job.
function loadJobs() {
  jobsByName ??= load("jobs/index.js").then(linkUp, (error) => {
    forgetJobs();
    throw error;
  });
  return jobsByName;
}

function forgetJobs() {
  jobsByName = null;
}

function linkUp({ tasks }) {
  const jobs = new Map();
  for (const task of tasks) {
    task.replays = task.jobs.flatMap((job) => job.replays);
    for (const job of task.jobs) {
      jobs.set(job.name, Object.assign(job, { task }));
      for (const replay of job.replays) replay.job = job;
    }
  }
  return jobs;
}

// loadSteps gives a copy of a replay from the index, with its stages and its episode.
async function loadSteps(replay) {
  const { replays } = await load(replay.job.file);
  const ofAttempt = replays.filter(({ attempt }) => attempt >= replay.attempt);
  // A running job may have gone on since the index was loaded.
  return { ...replay, ...(ofAttempt.find(({ stage }) => stage === replay.stage) ?? ofAttempt[0]) };
}
