package mock_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

// restart begins a new conversation of the same episode.
func (c *chat) restart(instruction, taken string) {
	c.messages = []object{{"role": "user", "content": []object{
		{"type": "text", "text": instruction},
		{"type": "text", "text": "You have taken " + taken + " so far. You waited."},
	}}}
}

func TestANewConversationGoesOnWithTheSameCase(t *testing.T) {
	server := mocktest.Start(t, `
turns: [{text: a1}, {text: a2}, {text: a3}]
cases:
  - {when: {chance: 0.4}, turns: [{text: b1}, {text: b2}, {text: b3}]}
  - {when: {share: 0.5}, turns: [{text: c1}, {text: c2}, {text: c3}]}`)
	seen := map[string]bool{}
	for i := range 20 {
		instruction := fmt.Sprint("Task ", i)
		chat := newChat(server.Server, instruction)
		chat.labels = fmt.Sprintf(`{"episode":"%d"}`, i)
		said := chat.next(t).text()
		for _, taken := range []string{"1 step", "2 steps"} {
			chat.restart(instruction, taken)
			said += chat.next(t).text()
		}
		seen[said] = true
	}
	if got := fmt.Sprint(seen); got != "map[a1a2a3:true b1b2b3:true c1c2c3:true]" {
		t.Error(got)
	}
}

func TestAPreflightGoesOnAfterAnErrorAndInANewConversation(t *testing.T) {
	chat := newChat(mocktest.Start(t, "").Server, "Preflight: go.")
	id := chat.next(t).blocks("tool_use")[0]["id"]
	chat.messages[2]["content"] = []object{
		{"type": "tool_result", "tool_use_id": id, "is_error": true, "content": "No."},
	}
	afterError := chat.next(t)
	chat.restart("Preflight: go.", "2 steps")
	for _, a := range []answer{afterError, chat.next(t)} {
		if got := string(encode(a.blocks("tool_use")[0]["input"])); got != `{"action":"screenshot"}` {
			t.Error(got)
		}
	}
}

func TestThinkingHasTextOnlyIfASummaryIsAskedFor(t *testing.T) {
	chat := newChat(mocktest.Start(t, "turns: [{thinking: Hmm., repeat: 3}]").Server, "Go.")
	for _, want := range []string{"", "Hmm.", "Hmm."} {
		if got := chat.next(t).blocks("thinking")[0]["thinking"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		chat.thinking = object{"type": "adaptive", "display": "summarized"}
	}
}

func TestALaterSendClearsAFaultAndAContradiction(t *testing.T) {
	server := mocktest.Start(t, `
turns: [{text: Done., stop_reason: tool_use}]
faults: [{kind: overloaded, call: 1, sends: 2, when: {instruction: busy}}]`)
	var got []string
	for _, instruction := range []string{"busy", "quiet"} {
		for send := 1; send <= 3; send++ {
			chat := newChat(server.Server, instruction)
			chat.labels = fmt.Sprintf(`{"send":"%d"}`, send)
			a, _ := chat.call(t.Context())
			got = append(got, a.StopReason)
		}
	}
	if fmt.Sprintf("%q", got) != `["" "" "end_turn" "tool_use" "end_turn" "end_turn"]` {
		t.Errorf("got %q", got)
	}
}

func TestAnOutageStrikesEveryCallUntilItEnds(t *testing.T) {
	server := mocktest.Start(t, "faults: [{kind: service_unavailable, call: 2, lasts: 1h, retry_after: 90s}]")
	first, second := newChat(server.Server, "Go."), newChat(server.Server, "Go.")
	first.next(t)
	ids := map[string]bool{}
	for _, chat := range []*chat{first, second, first} {
		_, err := chat.call(t.Context())
		refused, ok := errors.AsType[*awshttp.ResponseError](err)
		if !ok || refused.HTTPStatusCode() != 503 || refused.Response.Header.Get("Retry-After") != "90" {
			t.Fatalf("got %v", err)
		}
		ids[refused.ServiceRequestID()] = true
	}
	server.Skip(time.Hour)
	first.next(t)
	second.next(t)
	if len(ids) != 3 {
		t.Errorf("the request ids are %v", ids)
	}
}

func TestARefusalHasDetails(t *testing.T) {
	chat := newChat(mocktest.Start(t, "turns: [{stop_reason: refusal, stop_details: {category: bio}}]").Server, "Go.")
	a := chat.next(t)
	if a.StopDetails["category"] != "bio" || a.StopDetails["explanation"] == "" || len(a.Content) != 0 {
		t.Errorf("got %+v", a)
	}
}

func TestAZoomIsAimedLikeAClick(t *testing.T) {
	server := mocktest.Start(t, "aimed_at: 640x720\nturns: [{actions: [{action: zoom, region: [20, 40, 200, 400]}]}]")
	input := newChat(server.Server, "Go.").next(t).blocks("tool_use")[0]["input"]
	if got := string(encode(input)); got != `{"action":"zoom","region":[10,10,100,100]}` {
		t.Error(got)
	}
}

func TestLabelsThatAWSWouldRefuseAreRefused(t *testing.T) {
	chat := newChat(mocktest.Start(t, "").Server, "Go.")
	for _, chat.labels = range []string{`{"step":1}`, `{"episode":"a[1]"}`} {
		_, err := chat.call(t.Context())
		wantError(t, err, "requestMetadata")
	}
}
