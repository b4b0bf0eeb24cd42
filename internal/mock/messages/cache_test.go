package messages

import (
	"math"
	"slices"
	"testing"
	"time"
)

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	opening = toolTokens + 3 + 3 + 2691 // the tool, the system prompt, the instruction and a 1920x1080 screenshot
	step    = 500 + 2691                // a turn and the screenshot that answers it
)

func charges(t *testing.T, bodies []string, gap time.Duration) []Input {
	var cache Cache
	inputs := make([]Input, len(bodies))
	for i, body := range bodies {
		inputs[i] = cache.Charge(parse(t, body), start.Add(time.Duration(i)*gap))
	}
	return inputs
}

func TestMarkersWriteAndThenRead(t *testing.T) {
	got := charges(t, conversation(t, imageBlock(1920, 1080, 0), 5, 2, 4), 4*time.Minute)
	want := []Input{
		{Plain: opening},
		{Written: opening + step},
		{Read: opening + step, Plain: step},
		{Read: opening + step, Written: 2 * step}, // 8 minutes old, but renewed by the last read
		{Read: opening + 3*step, Plain: step},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEntriesExpire(t *testing.T) {
	bodies := conversation(t, imageBlock(1920, 1080, 0), 3, 2)
	if got := charges(t, bodies, 301*time.Second)[2]; got != (Input{Written: opening + step, Plain: step}) {
		t.Errorf("after five minutes: %+v", got)
	}
	bodies[1] = edited(t, bodies[1], `"ephemeral"`, `"ephemeral","ttl":"1h"`)
	if got := charges(t, bodies, 59*time.Minute)[2]; got.Read != opening+step {
		t.Errorf("within the hour: %+v", got)
	}
}

func TestAMarkerLooksBackTwentyBlocks(t *testing.T) {
	const text = `{"type":"text","text":"four"}`
	markedAfter := func(blocks int) string {
		return request(user(append(slices.Repeat([]string{text}, blocks), "{"+mark+text[1:])...))
	}
	for distance, hit := range map[int]bool{19: true, 20: false} {
		if got := charges(t, []string{markedAfter(0), markedAfter(distance)}, 0)[1]; (got.Read > 0) != hit {
			t.Errorf("%d blocks on: %+v", distance, got)
		}
	}
}

// Four fixed markers in 15 equal steps are known, by arithmetic, to cost 31% of the uncached price.
func TestFourFixedMarkersCostWhatArithmeticSays(t *testing.T) {
	price := func(marked ...int) (dollars float64) {
		for _, in := range charges(t, conversation(t, imageBlock(1920, 1080, 0), 15, marked...), time.Second) {
			dollars += 4.40*float64(in.Plain) + 5.50*float64(in.Written) + 0.22*float64(in.Read)
		}
		return dollars
	}
	if share := price(3, 6, 9, 12) / price(); math.Abs(share-0.31) > 0.01 {
		t.Errorf("the share is %.3f", share)
	}
}
