package verify_test

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

const secret = "hunter2"

const experiment = `
name: experiment
params:
  password: {type: string}
  budget: {type: float, default: 100}
  slots: {type: list, default: [{arm: vm, url: 5001}, {arm: oci, url: 5002}]}
stages:
  - uses: caller-identity
  - uses: freeze
    with: {environment: synthetic, screen: 640x360, effort: high, max_steps: 9, sleep_after_execution: 1100ms}
  - uses: preflight
    with: {turns: 6}
  - id: trial
    matrix: {task: "${{ load('tasks.jsonl') }}", arm: [vm, oci]}
    slots: ${{ params.slots }}
    max_cost_usd: ${{ params.budget }}
    stages:
      - id: set_up
        uses: command
        with: {slot: "${{ slot.url }}", guest: [mkdir, -p, "${{ params.password }}/${{ matrix.arm }}"]}
      - uses: episode
        with: {slot: "${{ slot.url }}", instruction: "${{ matrix.task.say }} as ${{ params.password }}", prices: {input: 3}}
        expect: outputs.steps < 8
      - uses: checker-hook
        with: {guest: [ls, "${{ params.password }}/${{ matrix.arm }}"], passes_when: matrix.task.want in lines}
      - id: second
        uses: checker-hook
        if: matrix.arm == 'oci'
        with: {guest: [ls, Desktop], passes_when: '"never" in lines'}
      - id: reset
        uses: command
        always: true
        with: {slot: "${{ slot.url }}", guest: [rm, -rf, Desktop/final]}
`

const tasks = `{"id": "a", "say": "Rename", "want": "final"}
{"id": "b", "say": "Retitle", "want": "other"}
`

func newExperiment(t *testing.T) workshop {
	return newWorkshop(t, "plan.yaml", experiment, "tasks.jsonl", tasks, "quick.yaml", "turns: [{text: Done.}]")
}

func dryRun(more ...string) []string {
	return append([]string{"plan.yaml", "--dry-run", "--scenario", "quick.yaml", "--set", "password=" + secret}, more...)
}

func sayYes(v *episode.Verdict) { v.Passed, v.Score = true, 1 }

func TestForgedJobsAreRefused(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.run(dryRun()...)
	w.refuses(map[string]forgery{
		"swapped arm labels": {"another key, label", func(f workshop) {
			f.replace(runlog.JournalFile, `"name":"vm"`, `"name":"oci"`, `"name":"oci"`, `"name":"vm"`)
		}},
		"attempts given to the other arm": {"is not the folder of attempt 1", func(f workshop) {
			f.replace(runlog.JournalFile, `"job":"a.vm"`, `"job":"a.oci"`, `"job":"a.oci"`, `"job":"a.vm"`)
		}},
		"folders swapped between arms": {"its slot is not the one", func(f workshop) {
			f.swapJobs("trial/a.vm/1/episode", "trial/a.oci/1/episode")
			f.swapJobs("trial/a.vm/1/checker_hook", "trial/a.oci/1/checker_hook")
			f.rewriteVerdict("trial/a.oci/1", "second", func(v *episode.Verdict) {
				played, err := episode.Read(f.path("trial/a.oci/1/episode"))
				f.must(err)
				v.EpisodeID = played.ID
			})
			f.rederive(f.path("trial/a.vm/1/episode"), "trial/a.vm/1")
		}},
		"folders swapped between tasks": {"its instruction is not the one", func(f workshop) {
			f.swapJobs("trial/a.vm", "trial/b.vm")
		}},
		"a slot of the other arm": {"its slot is not one that the plan gives", func(f workshop) {
			f.replace(runlog.JournalFile, `"slot":"127.0.0.1:5001"`, `"slot":"127.0.0.1:5002"`)
		}},
		"half the tasks deleted": {"4 jobs, but run.json has 2", func(f workshop) {
			f.dropAttempts("b.")
			f.journal(func(e *runlog.Entry) bool { return e.Planned == nil || e.Planned.Values[0].Name != "b" })
		}},
		"half the attempts deleted": {"2 of its jobs have no attempt", func(f workshop) { f.dropAttempts("b.") }},
		"a job moved to another shard": {"another key, label, repeat or shard", func(f workshop) {
			f.dropAttempts("b.")
			f.journal(func(e *runlog.Entry) bool {
				if e.Planned != nil && e.Planned.Values[0].Name == "b" {
					e.Planned.Shard = 1
				}
				return true
			})
		}},
		"a second try at a measured job": {"had been measured", func(f workshop) {
			began := &runlog.AttemptStart{Job: "a.vm", Slot: "127.0.0.1:5001"}
			f.append(runlog.Entry{Group: "trial", Attempt: "trial/a.vm/2", Began: began})
		}},
	})
}

func TestForgedVerdictsAreRefused(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.run(dryRun()...)
	if w.read("run/trial/a.vm/1/checker_hook/stdout.txt") != "" {
		t.Fatal("the checker was to print nothing")
	}
	const second = "trial/a.oci/1/second"
	yes := map[string]jsontext.Value{"passed": []byte("true")}
	w.refuses(map[string]forgery{
		"a yes where passes_when reads matrix": {"does not follow from what the checker printed", func(f workshop) {
			f.rewriteVerdict("trial/a.vm/1", "checker_hook", sayYes)
		}},
		"a no taken for a control": {"its control is not the one", func(f workshop) {
			f.rewriteVerdict("trial/a.oci/1", "second", func(v *episode.Verdict) { v.Control = true })
		}},
		"another command": {"its guest is not the one", func(f workshop) {
			f.rewriteVerdict("trial/a.vm/1", "checker_hook", func(v *episode.Verdict) { v.Command[1] = "Desktop" })
		}},
		"a no taken for an error": {"its outputs and its `expect` make it passed", func(f workshop) {
			f.ended("trial/a.vm/1/checker_hook", func(r *runlog.Result) { r.Status = runlog.Error })
			f.ended("", func(r *runlog.Result) {
				if r.ID == "trial" {
					r.Status = runlog.Error
				}
			})
		}},
		"a checker said to be left out by its if": {"does not follow from its `if`", func(f workshop) {
			f.unstart(second, runlog.Result{Status: runlog.Skipped, IfFalse: true})
		}},
		"a checker said to be skipped": {"nothing had stopped the plan", func(f workshop) {
			f.unstart(second, runlog.Result{Status: runlog.Skipped})
		}},
		"a yes from a checker that never started": {"never started", func(f workshop) {
			f.unstart(second, runlog.Result{Status: runlog.Passed, Outputs: yes})
		}},
		"a set-up taken out": {"although a step before it did not pass", func(f workshop) {
			f.journal(func(e *runlog.Entry) bool {
				result := cmp.Or(e.Started, e.Ended)
				return result == nil || result.Dir != "trial/a.vm/1/set_up"
			})
		}},
	})
}

func TestAnotherPlanIsRefused(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.run(dryRun()...)
	// The forger runs the other plan as well, to learn the digests of its inputs.
	rewritten := func(oldNew ...string) func(workshop) {
		return func(f workshop) {
			other := newExperiment(f.T)
			other.replace("plan.yaml", oldNew...)
			other.run(dryRun()...)
			f.replan(runlog.CopyFile, oldNew...)
			f.takeInputsFrom(other)
		}
	}
	replanned := func(oldNew ...string) func(workshop) {
		return func(f workshop) { f.replan(runlog.CopyFile, oldNew...) }
	}
	recording := runlog.RecordingFile(1)
	w.refuses(map[string]forgery{
		"no recording": {recording + " is missing", func(f workshop) { f.must(os.Remove(f.path(recording))) }},
		"a param": {"do not give the run's name and fingerprint", func(f workshop) {
			f.replace(recording, secret, secret+"x")
		}},
		"a param of the wrong type": {"has a mistake on line 5", func(f workshop) {
			f.replace(recording, `"set":{`, `"set":{"budget":"`+secret+`",`)
		}},
		"a param and the fingerprint": {"set_up: its guest is not the one", func(f workshop) {
			f.replan(recording, secret, secret+"x")
		}},
		"an argument":    {"reset: its guest is not the one", replanned("Desktop/final", "Desktop")},
		"an input less":  {"other inputs than the plan writes", replanned(" effort: high,", "")},
		"an if":          {"does not follow from its `if`", replanned("== 'oci'", "== 'vm'")},
		"an expect":      {"its `expect` make it failed", replanned("steps < 8", "steps > 8")},
		"a passes_when":  {"is not the one in plan.yaml", replanned("want in lines", "want not in lines")},
		"the effort":     {"freeze: its effort is not the one", rewritten("effort: high", "effort: low")},
		"the screen":     {"freeze: its screen is not the one", rewritten("640x360", "800x600")},
		"the sleep":      {"freeze: its sleep_after_execution is not", rewritten("1100ms", "1s")},
		"the turns":      {"preflight: its turns is not the one", rewritten("turns: 6", "turns: 7")},
		"the prices":     {"episode: its prices.input is not the one", rewritten("input: 3", "input: 4")},
		"an instruction": {"episode: its instruction is not the one", rewritten("}} as $", "}} for $")},
	})
}

func TestAnEpisodeCannotStandForAnotherWithTheSameInputs(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.replace("plan.yaml", "    slots: $", "    repeat: 2\n    slots: $")
	w.run(dryRun()...)
	w.refuses(map[string]forgery{
		"another repeat": {"played for another job", func(f workshop) { f.swapJobs("trial/a.vm.1", "trial/a.vm.2") }},
	})
}

func TestEachInputOfFreezeIsComparedWithTheContract(t *testing.T) {
	t.Parallel()
	given := map[string][2]string{
		"environment": {"synthetic", "open"}, "protocol": {"extended", "strict"}, "region": {"us-east-1", "us-west-2"},
		"model":  {"us.anthropic.claude-opus-5-5", "global.anthropic.claude-opus-5-5"},
		"effort": {"low", "high"}, "effort_source": {"a", "b"}, "max_tokens": {"9000", "9001"}, "max_steps": {"5", "6"},
		"sleep_after_execution": {"1s", "2s"}, "screen": {"1280x720", "1920x1080"}, "model_screen": {"640x360", "1280x720"},
		"system_prompt": {"a", "b"}, "cache": {"true", "false"}, "image": {"fit", "png"},
		"max_request_bytes": {"9000000", "9000001"}, "max_images": {"10", "11"},
	}
	plan, forgeries := "stages:\n- uses: freeze\n  with:\n", map[string]forgery{}
	for _, input := range stages.Builtin().Find(builtin.FreezeStage).Inputs {
		name, values := input.Name, given[input.Name]
		plan += "    " + name + ": " + values[0] + "\n"
		forgeries[name] = forgery{"its " + name + " is not the one", func(f workshop) {
			f.replan(runlog.CopyFile, " "+name+": "+values[0], " "+name+": "+values[1])
			f.journal(func(e *runlog.Entry) bool {
				e.Inputs = nil // so that only the contract can tell
				return true
			})
		}}
	}
	w := newWorkshop(t, "plan.yaml", plan)
	w.run("plan.yaml")
	w.refuses(forgeries)
}

func TestADryRunCannotPassForARealOne(t *testing.T) {
	t.Parallel()
	w := newExperiment(t)
	w.run(dryRun()...)
	loopback := regexp.MustCompile(`"url":"([^"]+)","kind":"mock"`).FindStringSubmatch(w.read("run/journal.jsonl"))[1]
	relabelled := func(kind, sts, bedrock string) func(workshop) {
		return func(f workshop) {
			before := record.Digest([]byte(f.read("preflight/preflight.json")))
			f.replace(".", `"mock":true`, `"mock":false`, `"mock": true`, `"mock": false`, `"dry-run"`, `"real"`,
				`"mock_endpoint":true`, `"mock_endpoint":false`, `"kind":"mock"`, `"kind":"`+kind+`"`,
				`"kind": "mock"`, `"kind": "`+kind+`"`)
			if sts != loopback {
				f.replace("caller_identity", loopback, sts)
				f.replace(runlog.JournalFile, loopback, sts)
				f.replace(".", loopback, bedrock)
			}
			f.replace(".", before, record.Digest([]byte(f.read("preflight/preflight.json"))))
			for _, job := range []string{"a.vm", "a.oci", "b.vm", "b.oci"} {
				f.rederive(f.path("trial/"+job+"/1/episode"), "trial/"+job+"/1")
			}
		}
	}
	const sts, bedrock = "https://sts.us-east-1.amazonaws.com", "https://bedrock-runtime.us-east-1.amazonaws.com"
	w.refuses(map[string]forgery{
		"AWS at a loopback address": {"is not AWS's", relabelled("aws", loopback, loopback)},
		"AWS in another region":     {"is not AWS's", relabelled("aws", sts, strings.Replace(bedrock, "east", "west", 1))},
		"a name like AWS's":         {"is not AWS's", relabelled("aws", sts, bedrock+".example")},
		"AWS at its own address":    {"its answers are the mock's", relabelled("aws", sts, bedrock)},
		"a custom endpoint":         {"its answers are the mock's", relabelled("custom", loopback, loopback)},
	})
	if found := w.forge(t, relabelled("aws", sts, bedrock)); strings.Contains(strings.Join(found.Problems, ""), "AWS's") {
		t.Errorf("AWS's own addresses are refused: %q", found.Problems)
	}
}

func TestANewRunCannotPassForOneOfFormat1(t *testing.T) {
	t.Parallel()
	relabel := func(f workshop) {
		f.journal(func(e *runlog.Entry) bool {
			if e.Inputs = nil; e.Opened != nil {
				e.Opened.SchemaVersion = 1
			}
			return true
		})
	}
	stripped := func(f workshop) {
		relabel(f)
		f.must(os.Remove(f.path(runlog.RecordingFile(1))))
	}
	w := newExperiment(t)
	w.run(dryRun()...)
	w.refuses(map[string]forgery{
		"with its recording": {"says that it is of format 1", relabel},
		"with its episodes":  {"played for another job, another plan or another run", stripped},
	})

	w = newWorkshop(t, "plan.yaml", "stages: [{uses: command, with: {run: [echo]}}]")
	if found := w.run("plan.yaml"); len(found.NotProved) > 0 {
		t.Errorf("a new run is not proved: %q", found.NotProved)
	}
	saysFormat1 := func(sentence string) bool { return strings.Contains(sentence, "format 1") }
	if found := w.forge(t, stripped); !slices.ContainsFunc(found.NotProved, saysFormat1) {
		t.Errorf("it passes as proved: %+v", found)
	}
}
