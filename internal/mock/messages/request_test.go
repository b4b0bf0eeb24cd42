package messages

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	usual = Rules{Binding: true, MaxImages: 600}
	opus  = models[0]
)

const mark = `"cache_control":{"type":"ephemeral"},`

func imageBlock(width, height, padding int) string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	data.Write(make([]byte, padding))
	return `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + base64.StdEncoding.EncodeToString(data.Bytes()) + `"}}`
}

func request(messages string) string {
	return `{"anthropic_version":"bedrock-2023-05-31","anthropic_beta":["computer-use-2025-11-24"],"max_tokens":100,"system":"Be brief.",` +
		`"tools":[{"type":"computer_20251124","name":"computer","display_width_px":1920,"display_height_px":1080}],` +
		`"output_config":{"effort":"max"},"messages":[` + messages + `]}`
}

func user(blocks ...string) string {
	return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
}

func parse(t testing.TB, body string) *Request {
	t.Helper()
	r, err := Parse([]byte(body), opus, usual)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// conversation gives the request of each call. Each turn took 500 tokens, and the given calls end in a marker.
func conversation(t testing.TB, picture string, calls int, marked ...int) []string {
	messages := user(`{"type":"text","text":"Rename <it>."}`, picture)
	bodies := []string{request(messages)}
	for call := 2; call <= calls; call++ {
		marker := ""
		if slices.Contains(marked, call) {
			marker = mark
		}
		messages += fmt.Sprintf(`,{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":%q},`+
			`{"type":"tool_use","id":"t%d","name":"computer","input":{"action":"wait","duration":1}}]},`,
			parse(t, bodies[call-2]).Sign("", 500), call)
		messages += user(fmt.Sprintf(`{%s"type":"tool_result","tool_use_id":"t%d","content":[%s]}`, marker, call, picture))
		bodies = append(bodies, request(messages))
	}
	return bodies
}

func wantRefusal(t *testing.T, body string, rules Rules, words string) {
	t.Helper()
	if _, err := Parse([]byte(body), opus, rules); err == nil || !strings.HasSuffix(err.Error(), words) && !strings.Contains(err.Error(), words+" ") {
		t.Errorf("want a refusal with %q, got %v", words, err)
	}
}

func edited(t *testing.T, body, from, to string) string {
	t.Helper()
	if !strings.Contains(body, from) {
		t.Fatalf("the request has no %s", from)
	}
	return strings.Replace(body, from, to, 1)
}

const (
	damaged   = "messages.1.content.0: Invalid `signature` in `thinking` block"
	rewritten = "Invalid `signature` in `thinking` block. The block is bound to a different conversation"
	extra     = ": Extra inputs are not permitted"
)

func TestEachRuleRefuses(t *testing.T) {
	picture := imageBlock(2, 2, 0)
	body := conversation(t, picture, 3)[2]
	for _, c := range [][3]string{
		{"bedrock-2023-05-31", "2023-06-01", "anthropic_version:"},
		{"computer-use-2025-11-24", "computer-use-2025-01-24", "anthropic_beta:"},
		{"computer_20251124", "computer_20250124", "tools:"},
		{`"tools":[`, `"tools":[{"type":"bash_20250124","name":"bash"},`, "tools:"},
		{`"display_width_px":1920,`, "", "tools.0:"},
		{`"max"`, `"extreme"`, "output_config.effort:"},
		{`"max_tokens":100,`, "", "max_tokens:"},
		{`"max_tokens":100`, `"max_tokens":"100"`, `"max_tokens" holds the wrong kind of value`},
		{"{", `{"model":"x",`, "model" + extra},
		{"{", `{"thinking":{},`, "thinking.type:"},
		{"{", `{"tool_choice":{},`, "tool_choice" + extra},
		{"{", "{" + mark, "cache_control" + extra},
		{`"role":"assistant"`, `"role":"user"`, "roles must alternate"},
		{`"messages":[`, `"messages":[` + user(picture) + ",", "start and end with a user message"},
		{"Rename <it>.", " ", "non-whitespace text"},
		{`"thinking":"",`, "", "thinking: Field required"},
		{`"thinking":"",`, `"thinking":"",` + mark, "on a `thinking` block"},
		{`"tool_use_id":"t3"`, `"tool_use_id":"t2"`, "found in `tool_result` blocks: t2"},
		{`{"type":"tool_result"`, `{"type":"text","text":"a"},{"type":"tool_result"`, "immediately after: t2"},
		{`"duration":1}}`, `"duration":1}},{"type":"tool_use","id":"u","name":"computer","input":{}}`, "immediately after: u"},
		{`"tool_use_id":"t3"`, `"tool_use_id":"t3","is_error":true`, "if `is_error` is true"},
		{"image/png", "image/jpeg", "media type image/jpeg"},
		{`"data":"`, `"data":"AAAA`, "could not process image"},
		{`"}}`, `*"}}`, "could not process image"},
		{`"type":"text"`, `"cache_control":{"type":"forever"},"type":"text"`, "cache_control:"},
		{"Rename <it>.", "Delete it.", rewritten},
		{"Be brief.", "Be long.", rewritten},
		{"1080", "1081", rewritten},
		{picture, imageBlock(2, 3, 0), rewritten},
		{picture, `{"type":"text","text":"(removed)"}`, rewritten},
		{`"duration":1`, `"duration":2`, rewritten},
		{`"signature":"`, `"signature":"AAAA`, damaged},
		{`"thinking":""`, `"thinking":"more"`, damaged},
	} {
		wantRefusal(t, edited(t, body, c[0], c[1]), usual, c[2])
	}
}

func TestWhatTheBindingIgnores(t *testing.T) {
	body := conversation(t, imageBlock(2, 2, 0), 3)[2]
	indented := jsontext.Value(body)
	_ = indented.Format(jsontext.Multiline(true), jsontext.ReorderRawObjects(true), jsontext.EscapeForHTML(true))
	for _, same := range []string{
		string(indented),
		strings.ReplaceAll(body, "/", `\/`),
		edited(t, body, `"type":"image"`, mark+`"type":"image"`),
		edited(t, body, `"max"`, `"low"`),
		edited(t, body, `"max_tokens":100`, `"max_tokens":7`),
		edited(t, body, `"Be brief."`, `[{"type":"text","text":"Be brief."}]`),
	} {
		if r := parse(t, same); r.Step != 3 || r.Instruction != "Rename <it>." || r.FirstTool != "t2" {
			t.Errorf("read as %+v", r)
		}
	}
}

func TestAnOlderAccountRefusesOnlyADamagedSignature(t *testing.T) {
	body, older := conversation(t, imageBlock(2, 2, 0), 2)[1], Rules{MaxImages: 600}
	if _, err := Parse([]byte(edited(t, body, "Rename", "Delete")), opus, older); err != nil {
		t.Error(err)
	}
	wantRefusal(t, edited(t, body, `"signature":"`, `"signature":"AAAA`), older, damaged)
}

func TestLimitsHoldAtTheirEdges(t *testing.T) {
	images := func(n int, block string) string { return request(user(slices.Repeat([]string{block}, n)...)) }
	var onePixel bytes.Buffer
	_ = png.Encode(&onePixel, image.NewGray(image.Rect(0, 0, 1, 1)))
	room, dot, wide := 5_242_880/4*3-onePixel.Len(), imageBlock(1, 1, 0), imageBlock(2001, 1, 0)
	marked, fullHD := "{"+mark+dot[1:], imageBlock(1920, 1080, 0)
	for _, c := range [][3]string{
		{images(1, imageBlock(1, 1, room)), images(1, imageBlock(1, 1, room+1)), "5242884 bytes > 5242880 bytes"},
		{images(600, dot), images(601, dot), "601 > 600"},
		{images(20, wide), images(21, wide), "2000 pixels"},
		{images(4, marked), images(5, marked), "Found 5"},
		{images(371, fullHD), images(372, fullHD), "prompt is too long:"},
	} {
		parse(t, c[0])
		wantRefusal(t, c[1], usual, c[2])
	}
}

func FuzzParse(f *testing.F) {
	f.Add(conversation(f, imageBlock(2, 2, 0), 2, 2)[1])
	f.Fuzz(func(t *testing.T, body string) {
		if r, err := Parse([]byte(body), opus, usual); err == nil {
			if input := new(Cache).Charge(r, start); input.Read != 0 || input.Plain < 0 || input.Plain+input.Written < toolTokens {
				t.Errorf("an empty cache gives %+v", input)
			}
		}
	})
}
