package trace_test

import (
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

func TestHaltsOutcomesAndModules(t *testing.T) {
	const manifest, module = "source_module_manifest.json", "source_modules/loan_ledger_query.sql"
	catches(t, "holds", map[string]lie{
		"recovered after a halt": {
			set("weed.3.receipt", "recovery_status", "recovered", "state_restored", true), "RECOVERY_RECEIPT",
			"went on",
		},
		"new turn after a halt": {
			set("weed.3", "observation_ref", "weed.seen.0", "affordance_ref", "stock_list"), "RECOVERY_RECEIPT",
			"went on",
		},
		"halt called a recovery": {
			set("weed.replay", "pass_label", "blocked_recovered"), "COLD_REPLAY", "must be blocked_halted",
		},

		"passed without evidence": {set("hold.outcome", "evidence_digest", " "), "TASK_OUTCOME", "evidence_digest"},
		"passed on an error": {
			set("hold.outcome", "ending", "endpoint_error"), "TASK_OUTCOME", "done_claimed or max_steps",
		},
		"passed though halted": {
			set("weed.outcome", "passed", true, "ending", "done_claimed", "evidence_digest", "x"), "TASK_OUTCOME",
			"rejected action",
		},
		"two endings": {set("hold", "ending", "model_stopped"), "TASK_OUTCOME", `"model_stopped"`},
		"screenshot as evidence": {func(d *draft) {
			d.set("hold.seen.0", "screenshot_digest", "sha256:AB").set("hold.outcome", "evidence_digest", "ab")
		}, "TASK_OUTCOME", "hold.seen.0"},
		"halted but done":      {set("weed", "ending", "done_claimed"), "COLD_REPLAY", "says halted"},
		"rejected but no halt": {set("hold", "ending", "action_rejected"), "COLD_REPLAY", "none of its actions halted"},
		"two answers": {
			clone("hold.outcome", "outcome_id", "x", "passed", false), "TASK_OUTCOME", "answers once",
		},
		"orphan outcome": {set("hold.outcome", "episode_id", "x"), "TASK_OUTCOME", "names no row"},

		"module changed":         {replace(module, "SELECT", "select"), "SOURCE_MODULE", "SHA-256"},
		"module saved with CRLF": {replace(module, "\n", "\r\n"), "SOURCE_MODULE", "line endings were changed"},
		"module listed with CRLF": {func(d *draft) {
			listed := record.Digest([]byte(strings.ReplaceAll(string(d.files[module]), "\n", "\r\n")))
			d.replace(manifest, record.Digest(d.files[module]), listed)
		}, "SOURCE_MODULE", "only with CRLF"},
		"module gone":    {remove(module), "SOURCE_MODULE", "no such file"},
		"module outside": {replace(manifest, module, "../holds/"+module), "SOURCE_MODULE", "inside the bundle"},
		"wrong size":     {replace(manifest, `"byte_count": `, `"byte_count": 1`), "SOURCE_MODULE", "bytes"},
		"wrong source digest": {
			replace(manifest, `"sha256"`, `"source_sha256": "sha256:0", "sha256"`), "SOURCE_MODULE", "source_sha256",
		},
		"wrong target digest": {
			replace(manifest, `"sha256"`, `"target_sha256": "sha256:0", "sha256"`), "SOURCE_MODULE", "target_sha256",
		},
		"mismatch admitted": {
			replace(manifest, `"sha256"`, `"sha256_match": false, "sha256"`), "SOURCE_MODULE", "must be true",
		},
		"body as a stub": {
			put("source_modules/desk_rules.py", strings.Repeat("x = 1\n", 2000)), "SOURCE_MODULE", "a stub has at most",
		},
		"omitted outside": {
			replace(manifest, "source_modules/desk_rules.py", "../desk_rules.py"), "SOURCE_MODULE", "inside the bundle",
		},
		"listed and omitted": {replace(manifest, "source_modules/desk_rules.py", module), "SOURCE_MODULE", "both"},
		"anchor not there":   {replace(manifest, "FROM loan", "FROM fine"), "SOURCE_MODULE", "required_anchors"},
		"unlisted module":    {put("source_modules/extra.py", "x"), "SOURCE_MODULE", "extra.py"},
		"key in a stub": {
			put("source_modules/desk_rules.py", "key = '"+accessKey+"'"), "NON_PUBLIC", "access key",
		},
		"manifest gone":      {remove(manifest), "FILE_MISSING", manifest},
		"manifest not named": {top(trace.ManifestFile, "source_module_manifest", nil), "STRAY_FILE", manifest},
		"manifest outside": {
			top(trace.ManifestFile, "source_module_manifest", "../x.json"), "MANIFEST", "inside the bundle",
		},
		"later format":   {top(trace.ManifestFile, "schema_version", "v2"), "MANIFEST", `"v2"`},
		"cases declared": {top(trace.ManifestFile, "contains_negative_cases", true), "NEGATIVE_CASE", "all eight"},
		"one case alone": {
			put("live_account_action.json", `{"live_account_action": true}`), "NEGATIVE_CASE", "credential_entry.json",
		},
	})
}
