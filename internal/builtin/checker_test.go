package builtin

import "testing"

// verify reads a saved stdout with ParseVerdict, and a run of format 1 may have taken such a verdict.
func TestAContradictionOnRecordStillParses(t *testing.T) {
	verdict, err := ParseVerdict([]byte(`{"passed": true, "score": 0}`))
	if err != nil || !verdict.Passed || verdict.Score != 0 {
		t.Errorf("got %+v, %v", verdict, err)
	}
}
