package episode

import "testing"

func TestSameFacts(t *testing.T) {
	const derived = `{"rule":"reason","acts":[{"reason":"old"},"reason","kept"],"n":1}` + "\n{}\n"
	for stored, want := range map[string]bool{
		`{"rule": "reason", "acts": [{"reason": "new"}, "reason", "kept"], "n": 1} {}`: true,
		`{"rule":"reason","acts":[{"reason":"old"},"reason","lost"],"n":1} {}`:         false,
		`{"rule":"reason","other":[{"reason":"old"},"reason","kept"],"n":1} {}`:        false,
		`{"rule":"reason","acts":[{"reason":null},"reason","kept"],"n":1} {}`:          false,
		`{"rule":"reason","acts":[{"reason":"old"},"reason","kept"],"n":2} {}`:         false,
		`{"rule":"reason","acts":[{"reason":"old"},"reason","kept"],"n":1}`:            false,
		`{"rule":"reason","acts":[{"reason":"old"},"reason","kept"],"n":1} {} {}`:      false,
	} {
		if SameFacts([]byte(stored), []byte(derived), ReasonField) != want {
			t.Errorf("%s: want %v", stored, want)
		}
	}
}
