package trace_test

import (
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

type lie struct {
	edit       func(*draft)
	code, says string
}

func catches(t *testing.T, base string, lies map[string]lie) {
	for name, l := range lies {
		t.Run(name, func(t *testing.T) {
			d := fixture(t, base)
			l.edit(d)
			wantFirst(t, d.validate(), "[COMPUTER_USE_"+l.code, l.says)
		})
	}
}

func set(id string, pairs ...any) func(*draft)   { return func(d *draft) { d.set(id, pairs...) } }
func clone(id string, pairs ...any) func(*draft) { return func(d *draft) { d.clone(id, pairs...) } }
func top(file string, pairs ...any) func(*draft) { return func(d *draft) { d.top(file, pairs...) } }
func drop(id string) func(*draft)                { return func(d *draft) { d.drop(id) } }
func put(file, text string) func(*draft)         { return func(d *draft) { d.put(file, text) } }
func remove(file string) func(*draft)            { return func(d *draft) { d.remove(file) } }
func replace(file, old, text string) func(*draft) {
	return func(d *draft) { d.replace(file, old, text) }
}

func TestFixtureCounts(t *testing.T) {
	r := validate(t, fixtures+"/library")
	wantPass(t, r)
	want := trace.Counts{
		Episodes: 4, Observations: 6, Actions: 8, Verdicts: 8, Allowed: 7, Blocked: 1, Transitions: 8, Recoveries: 1,
		Replays: 4,
	}
	if r.Counts != want || r.SpanCount != 8 || len(r.Spans) != 8 || len(r.RejectedNegativeCases) != 8 {
		t.Errorf("got %+v, %d spans and the cases %v", r.Counts, r.SpanCount, r.RejectedNegativeCases)
	}
	s := r.Spans[1]
	unchanged := s.BeforeStateHash != "" && s.BeforeStateHash == s.AfterStateHash
	if s.ActionID != "fine.2" || s.Verdict != "block" || !unchanged {
		t.Errorf("the second span is %+v", s)
	}
}

func TestJoins(t *testing.T) {
	shot := "SHA256:" + strings.ToUpper(record.Digest([]byte("frame search.seen.0")))
	catches(t, "library", map[string]lie{
		"protocol overclaims": {
			top(trace.ProtocolFile, "claims_benchmark_score", true), "PROJECTION", "must be false",
		},
		"protocol flag null":   {top(trace.ProtocolFile, "exports_raw_screenshots", nil), "PROJECTION", "missing"},
		"policy flag absent":   {top(trace.PolicyFile, "release_authorized", absent{}), "POLICY", "missing"},
		"policy without kinds": {top(trace.PolicyFile, "allowed_action_kinds", []any{}), "POLICY", "an entry"},
		"no episode":           {top(trace.EpisodesFile, "episodes", []any{}), "EPISODE_INVALID", "at least one"},
		"not synthetic":        {set("fine", "synthetic_environment", false), "EPISODE_INVALID", "must be true"},
		"outside network":      {set("fine", "external_network_allowed", true), "EPISODE_INVALID", "must be false"},
		"unobserved episode":   {clone("fine", "episode_id", "other"), "EPISODE_OBSERVATION_COVERAGE", `"other"`},
		"orphan observation": {
			clone("fine.seen.0", "observation_id", "x", "episode_id", "y"), "OBSERVATION", "names no row",
		},
		"live browser": {set("fine.seen.0", "live_browser_state", true), "OBSERVATION", "live_browser_state"},

		"shared step":              {set("fine.3", "step_index", 1), "ACTION_TRACE", `"fine.1"`},
		"observation of same step": {set("fine.seen.0", "step_index", 1), "ACTION_TRACE", "earlier"},
		"other episode's view":     {set("renew.1", "observation_ref", "fine.seen.0"), "ACTION_TRACE", "own episode"},
		"affordance of later view": {set("shelve.1", "affordance_ref", "book_card"), "ACTION_TRACE", "did not show"},
		"action twice":             {clone("renew.1"), "ACTION_TRACE", "ids are unique"},
		"no verdict":               {drop("renew.1.verdict"), "ACTION_VERDICT_COVERAGE", "names none"},
		"second verdict": {
			clone("renew.1.verdict", "verdict_id", "x"), "AUTHORITY_VERDICT", "name each other",
		},
		"orphan verdict": {
			clone("renew.1.verdict", "verdict_id", "x", "action_id", "y"), "AUTHORITY_VERDICT", "names no row",
		},
		"verdict of other episode": {set("renew.1.verdict", "episode_id", "fine"), "AUTHORITY_VERDICT", `"fine"`},
		"unknown verdict": {
			set("renew.1.verdict", "verdict", "Allow"), "AUTHORITY_VERDICT", "allow, block or review",
		},
		"other policy": {
			set("renew.1.verdict", "policy_version", "x"), "AUTHORITY_VERDICT", "under the policy",
		},
		"unlisted kind allowed": {set("renew.1", "action_kind", "shell"), "AUTHORITY_VERDICT", `"shell"`},
		"verdict authorises more": {
			set("renew.1.verdict", "release_authorized", true), "AUTHORITY_VERDICT", "release_authorized",
		},
		"borrowed verdict": {func(d *draft) {
			d.set("fine.2", "authority_verdict_id", "fine.1.verdict").drop("fine.2.verdict")
		}, "ACTION_VERDICT_COVERAGE", "another action's"},
		"no transition": {drop("renew.1.change"), "ACTION_TRANSITION_COVERAGE", "names none"},
		"blocked but executed": {
			set("fine.2", "execution_status", "executed"), "STATE_TRANSITION",
			`authority_verdict "fine.2.verdict" (authority_verdicts.json:`,
		},
		"blocked but attempted": {
			set("fine.2.change", "execution_attempted", true), "STATE_TRANSITION", "must be false",
		},
		"attempt not stated":    {set("fine.2.change", "execution_attempted", nil), "STATE_TRANSITION", "missing"},
		"blocked but changed":   {set("fine.2.change", "after_state_hash", "x"), "STATE_TRANSITION", "differ"},
		"review shown as block": {set("fine.2.verdict", "verdict", "review"), "STATE_TRANSITION", "review_required"},
		"allowed but failed": {
			set("renew.1.change", "oracle_status", "fail"), "STATE_TRANSITION", "must be pass",
		},
		"any screenshot as diff": {set("renew.1.change", "diff_ref", shot), "STATE_TRANSITION", "search.seen.0"},
		"picture as diff": {
			set("renew.1.change", "diff_ref", "shots/after.PNG"), "STATE_TRANSITION", "no evidence",
		},
		"no receipt":        {drop("fine.2.receipt"), "RECOVERY_COVERAGE", "names none"},
		"receipt not named": {set("fine.2", "recovery_ref", nil), "RECOVERY_RECEIPT", "name each other"},
		"not restored": {
			set("fine.2.receipt", "state_restored", false), "RECOVERY_RECEIPT", "state_restored",
		},
		"unknown recovery": {
			set("fine.2.receipt", "recovery_status", "ignored"), "RECOVERY_RECEIPT", "recovered or halted",
		},
		"halted but went on": {
			set("fine.2.receipt", "recovery_status", "halted"), "RECOVERY_RECEIPT", `went on with action "fine.3"`,
		},
		"allowed names a receipt": {
			set("fine.1", "recovery_ref", "fine.2.receipt"), "RECOVERY_RECEIPT", "nothing to recover",
		},
		"allowed has a receipt": {func(d *draft) {
			d.set("fine.1", "recovery_ref", "x").clone("fine.2.receipt", "recovery_id", "x", "action_id", "fine.1")
		}, "RECOVERY_RECEIPT", "not allowed has"},
		"no replay":   {drop("fine.replay"), "COLD_REPLAY_COVERAGE", `"fine"`},
		"two replays": {clone("fine.replay", "replay_id", "x"), "COLD_REPLAY_INVALID", "one replay"},
		"action replayed twice": {
			set("renew.replay", "action_ids", []any{"renew.1", "renew.1"}), "COLD_REPLAY_INVALID", "twice",
		},
		"foreign action replayed": {
			set("renew.replay", "action_ids", []any{"renew.1", "fine.1"}), "COLD_REPLAY_INVALID", "which is of",
		},
		"action not replayed": {set("renew.replay", "action_ids", []any{}), "COLD_REPLAY_INVALID", "leaves out"},
		"not reproduced": {
			set("renew.replay", "trace_reproduced", false), "COLD_REPLAY_INVALID", "must be true",
		},
		"block hidden by the label": {
			set("fine.replay", "pass_label", "accepted"), "COLD_REPLAY_INVALID", "must be blocked_recovered",
		},
		"block invented by a label": {
			set("renew.replay", "pass_label", "blocked_halted"), "COLD_REPLAY_INVALID", "must be accepted",
		},
	})
}

func TestHonestEditsPass(t *testing.T) {
	passes(t, "holds", map[string]func(*draft){
		"optional nulls": set("hold.1", "recovery_ref", nil, "target_ref", nil, "destructive_action", nil),
		"unknown fields": set("hold.1", "ms", 1e3, "more",
			object{"action_id": 1, "actions": []any{object{}}, "step_index": "x"}),
		"flags that are false":  set("hold.1", "live_account_action", false, "release_authorized", false),
		"approved purchase":     set("hold.1", "purchase_or_send_requested", true, "human_approval_ref", "ticket 4"),
		"unlisted kind blocked": set("weed.3", "action_kind", "shell"),
		"nothing changed":       set("hold.1.change", "before_state_hash", "same", "after_state_hash", "same"),
		"gap in the steps":      set("weed.3", "step_index", 40),
		"step as a float":       replace(trace.ActionsFile, `"step_index": 1,`, `"step_index": 1.0,`),
		"escaped spellings":     replace(trace.ActionsFile, `"action_id": "hold.1"`, `"\u0061ction_id": "hold\u002e1"`),
		"second checker":        clone("hold.outcome", "outcome_id", "x", "checker", "other", "passed", false),
		"no outcomes":           remove(trace.OutcomesFile),
		"stub with plain words": put("source_modules/desk_rules.py", `# reads "password" from /etc/desk/rules`),
		"episode with no action": func(d *draft) {
			d.clone("hold", "episode_id", "idle")
			d.clone("hold.seen.0", "observation_id", "idle.seen", "episode_id", "idle")
			d.clone("hold.replay", "replay_id", "idle.replay", "episode_id", "idle", "action_ids", []any{})
		},
		"READMEs and file managers' files": func(d *draft) {
			for _, name := range []string{"NO_TRAINING_USE", "README.md", "readme", ".DS_Store", "Thumbs.db",
				"__MACOSX/._x.json", "source_modules/.DS_Store"} {
				d.put(name, "\x00 no password in here")
			}
		},
		"saved on Windows": func(d *draft) {
			for name, data := range d.files {
				if strings.HasSuffix(name, ".json") {
					d.put(name, "\ufeff"+strings.ReplaceAll(string(data), "\n", "\r\n"))
				}
			}
		},
	})
}

func TestCausesComeBeforeConsequences(t *testing.T) {
	r := fixture(t, "library").set("fine", "body_redacted", false).set("shelve.replay", "pass_label", "x").validate()
	twoCauses := r.FindingCount-r.ConsequenceCount == 2 && r.ConsequenceCount > 0
	if !twoCauses || r.Findings[0].SubjectID != "fine" || r.Findings[1].SubjectID != "shelve.replay" {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestRowWithoutAnIDIsTheOnlyCause(t *testing.T) {
	for id, field := range map[string]string{"fine": "episode_id", "fine.seen.0": "observation_id",
		"fine.2": "action_id", "fine.2.verdict": "verdict_id"} {
		r := fixture(t, "library").set(id, field, nil).validate()
		if r.FindingCount-r.ConsequenceCount != 1 || r.ConsequenceCount == 0 {
			t.Errorf("without the id of %s, got %+v", id, r.Findings)
		}
	}
}
