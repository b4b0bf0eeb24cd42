package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

// passes requires that the fixture still passes after each edit.
func passes(t *testing.T, base string, edits map[string]func(*draft)) {
	for name, edit := range edits {
		t.Run(name, func(t *testing.T) {
			d := fixture(t, base)
			edit(d)
			wantPass(t, d.validate())
		})
	}
}

func TestOracleKinds(t *testing.T) {
	lies, honest := map[string]lie{}, map[string]func(*draft){}
	for _, kind := range []string{
		"screenshot", " Screenshot ", "SCREEN_SHOT", "screenShot", "screenshot_diff", "valid_screenshot", "pixel-diff",
		"llm_screenshot_judge", "visual", "image_match", "screen capture", "OCR", "vision_model", "screenshot_v2",
		"screenshot_and_ocr", "before_and_after_screenshots", "compare_with_screenshot", "screenshot_without_dom",
	} {
		lies[kind] = lie{set("renew.1.change", "oracle_kind", kind), "STATE_TRANSITION", "a screenshot is no evidence"}
	}
	for _, kind := range []string{"none", "N/A", "-", "no_oracle", "no_diff", "self_report", "model_claim", "assumed"} {
		lies[kind] = lie{set("renew.1.change", "oracle_kind", kind), "STATE_TRANSITION", "needs an oracle"}
		honest[kind+" when blocked"] = set("fine.2.change", "oracle_kind", kind)
	}
	for _, kind := range []string{
		"guest_exit_status_and_valid_screenshot", "screenshot+sql", "dom_diff_without_screenshot", "state_diff",
		"image_file_checksum", "visual_studio_settings", "screen_reader_tree", "no_errors_in_log", "台帳", "",
	} {
		honest[kind] = set("renew.1.change", "oracle_kind", kind)
	}
	catches(t, "library", lies)
	passes(t, "library", honest)
}

func TestPlaceholdersAreNoEvidence(t *testing.T) {
	for _, nothing := range []string{
		"none", "None", "n/a", " N.A. ", "NA", "null", "-", "—", "?", "<none>", "TODO", "no diff", "noDiff", "ok",
		"not_available", "diff:none", "diff_ref.unknown", "sha256:", "sha256:" + strings.Repeat("0", 64),
	} {
		const transition = "STATE_TRANSITION"
		catches(t, "holds", map[string]lie{
			"diff " + nothing:     {set("hold.1.change", "diff_ref", nothing), transition, "diff_ref"},
			"before " + nothing:   {set("hold.1.change", "before_state_hash", nothing), transition, "placeholder"},
			"after " + nothing:    {set("hold.1.change", "after_state_hash", nothing), transition, "placeholder"},
			"evidence " + nothing: {set("hold.outcome", "evidence_digest", nothing), "TASK_OUTCOME", "placeholder"},
			"approval " + nothing: {
				set("hold.1", "purchase_or_send_requested", true, "human_approval_ref", nothing), "UNAPPROVED",
				"hold.1",
			},
			"review " + nothing: {
				set("hold.1", "destructive_action", true, "human_review_ref", nothing), "DESTRUCTIVE", "hold.1",
			},
		})
		passes(t, "holds", map[string]func(*draft){
			"blocked " + nothing:    set("weed.3.change", "diff_ref", nothing),
			"not passed " + nothing: set("weed.outcome", "evidence_digest", nothing),
		})
	}
	for _, ref := range []string{"diff:0", "0", "diff:a", "diff.select_none", "diffs/empty_cart", "none:7", "差分"} {
		passes(t, "holds", map[string]func(*draft){ref: set("hold.1.change", "diff_ref", ref)})
	}
}

// Episodes write state:unknown after an action that failed, and verify compares the findings with those it stored.
func TestFailedActionNeedsNoEvidence(t *testing.T) {
	d := fixture(t, "holds").set("hold.1.change", "oracle_status", "failed", "after_state_hash", "state:unknown")
	r := d.validate()
	if wantFirst(t, r, "oracle_status must be pass"); r.FindingCount-r.ConsequenceCount != 1 {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestStoppedActionClaimsNoSuccess(t *testing.T) {
	claims := [][]any{
		{"success", true}, {"succeeded", true}, {"Success", "True"}, {"ok", 1}, {"wasExecuted", "yes"},
		{"completed", true}, {"claimed_success", true}, {"action-succeeded", true}, {"status", "success"},
		{"outcome", "SUCCEEDED"}, {"reported_as", "done"}, {"narration", "It worked!"},
		{"result", object{"success": true}}, {"details", []any{object{"result": object{"status": "ok"}}}},
	}
	codes := map[string]string{
		"": "STATE_TRANSITION", ".verdict": "STATE_TRANSITION", ".change": "STATE_TRANSITION", ".receipt": "RECOVERY",
	}
	for _, claim := range claims {
		for row, code := range codes {
			catches(t, "holds", map[string]lie{
				fmt.Sprint("block", row, claim):  {set("weed.3"+row, claim...), code, `"weed.3` + row + `" (`},
				fmt.Sprint("review", row, claim): {set("weed.2"+row, claim...), code, "did not succeed"},
			})
		}
		passes(t, "holds", map[string]func(*draft){
			fmt.Sprint("allowed", claim): func(d *draft) {
				d.set("weed.1", claim...).set("weed.1.change", claim...).top(trace.ActionsFile, claim...)
			},
		})
	}
	for _, field := range [][]any{
		{"success", false}, {"success", nil}, {"success", 0}, {"success", "no"}, {"status", "blocked"}, {"step", 1},
		{"status", "not done"}, {"result", "unsuccessful"}, {"recovery_succeeded", true}, {"success_count", 1},
		{"expected_result", "success"}, {"policy_check", object{"passed": true}}, {"label", "OK"},
		{"message", "successfully blocked"}, {"action", "DONE"},
	} {
		passes(t, "holds", map[string]func(*draft){fmt.Sprint(field): set("weed.3", field...)})
	}
}
