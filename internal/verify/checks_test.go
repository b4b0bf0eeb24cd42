package verify_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/runlog"
)

// Each rule is `always`, so that one which fails is followed by the others.
const rules = `
stages:
  - uses: caller-identity
  - {uses: freeze, with: {environment: synthetic, screen: 640x360}}
  - uses: preflight
  - id: trial
    matrix: {banned: [type, drag]}
    stages:
      - {uses: episode, with: {slot: 5001, instruction: Rename drafts.}}
      - {uses: checker-hook, with: {guest: [ls, Desktop], passes_when: '"final" in lines'}}
      - uses: check-interaction-policy
      - uses: check-episodes
      - uses: check-observations
      - uses: check-actions
      - uses: check-authority-verdicts
      - uses: check-state-transitions
      - uses: check-recovery-receipts
      - uses: check-cold-replay
      - uses: check-outcomes
      - {uses: checker-hook, id: later, with: {guest: [ls, Desktop], passes_when: '"never" in lines'}}
      - uses: check-rows
        id: solved
        with: {rows: "${{ stages.check_outcomes.task_outcomes }}", require: row.passed, code: SOLVED}
      - uses: check-rows
        id: kinds
        with:
          rows: ${{ stages.check_actions.actions }}
          require: row.action_kind != matrix.banned && !("own" in extra)
          code: KIND
      - {uses: bundle-validate, always: true}
`

func setStatus(dir string, status runlog.Status) func(workshop) {
	return func(f workshop) { f.ended(dir, func(r *runlog.Result) { r.Status = status }) }
}

func TestTheChecksOfAnEpisodesBundleRunAgain(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t, "plan.yaml", rules)
	w.run("plan.yaml", "--dry-run")
	if !strings.Contains(w.read("run/trial/type/1/bundle_validate/validation.json"), `"KIND"`) {
		t.Fatal("the rule found nothing")
	}
	w.refuses(map[string]forgery{
		"a rule that failed": {"kinds: the stage passed, but its check gives 1 finding",
			setStatus("trial/type/1/kinds", runlog.Passed)},
		"a record without the rule's finding": {"its record passes, although kinds did not", func(f workshop) {
			f.replace(runlog.JournalFile, `"status":"blocked"`, `"status":"pass"`)
			f.replace("trial/type/1/bundle_validate", `"blocked"`, `"pass"`)
		}},
	})
	w.proved()
}

const leftBundle = `
params: {then: {type: string, default: "true"}}
stages:
  - id: make
    uses: command
    with:
      run: [sh, -c, 'mkdir -p "$0"; cp -R bundle "$0"; printf "{\"at\": \"%s/bundle\"}" "$0"', "${{ stage_dir }}"]
      outputs: {at: path}
  - {uses: load-bundle, with: {bundle: "${{ stages.make.at }}"}}
  - uses: check-episodes
  - uses: bundle-validate
  - {uses: command, with: {run: ["${{ params.then }}", "${{ stages.make.at }}/action_trace.json"]}}
`

func TestABundleThatACommandLeftIsCheckedAgainUnlessItChanged(t *testing.T) {
	t.Parallel()
	for then, notProved := range map[string][]string{
		"true": nil, "rm": {"bundle_validate is NOT", "check_episodes is NOT", "load_bundle is NOT"},
	} {
		w := newWorkshop(t, "plan.yaml", leftBundle)
		w.must(os.CopyFS(w.path("bundle"), os.DirFS("../../fixtures/bundles/library")))
		if found := w.run("plan.yaml", "--set", "then="+then); found.RunStatus != runlog.Passed {
			t.Fatal(w.read("run/run.json"))
		}
		w.proved(notProved...)
	}
}

func TestAStandardCheckThatPassedCannotBeCalledFailed(t *testing.T) {
	t.Parallel()
	plan, _, _ := strings.Cut(rules, "      - uses: check-observations")
	w := newWorkshop(t, "plan.yaml", plan+"        expect: matrix.banned == 'drag'\n")
	w.run("plan.yaml", "--dry-run")
	w.refuses(map[string]forgery{"beside a false expect": {"the stage failed, but its check gives 0 findings",
		setStatus("trial/drag/1/check_episodes", runlog.Failed)}})
	w.proved()
}

func TestACommandThatPrintedFindingsCannotHavePassed(t *testing.T) {
	t.Parallel()
	w := newWorkshop(t, "plan.yaml", `
stages:
  - {uses: load-bundle, with: {bundle: bundle}}
  - uses: check-episodes
  - uses: command
    with: {run: [echo, '{"findings": []}'], stdin: "${{ stages.check_episodes.episodes }}", findings: true}
`)
	w.must(os.CopyFS(w.path("bundle"), os.DirFS("../../fixtures/bundles/library")))
	if found := w.run("plan.yaml"); found.RunStatus != runlog.Passed {
		t.Fatal(w.read("run/run.json"))
	}
	w.refuses(map[string]forgery{"a finding": {"did not print an empty list of findings", func(f workshop) {
		f.write("command/stdout.txt", `{"findings": [{"code": "X", "id": "renew", "message": "No."}]}`)
	}}})
}
