package messages

import (
	"image"
	"slices"
	"strings"
	"testing"
)

func named(t *testing.T, name string) Model {
	t.Helper()
	m, err := FindModel("us.anthropic.claude-"+name, "us-east-1")
	if err != nil {
		t.Fatal(name, err)
	}
	return m
}

const opus45 = "opus-4-5-20251101-v1:0"

func TestAProfileServesItsOwnRegions(t *testing.T) {
	for call, served := range map[string]bool{
		"us.anthropic.claude-opus-5-5 us-west-2":           true,
		"global.anthropic.claude-fable-5-2 eu-west-1":      true,
		"jp.anthropic.claude-sonnet-5 ap-northeast-1":      true,
		"us.anthropic.claude-opus-5-5 eu-west-1":           false,
		"us.anthropic.claude-opus-5-5 us-gov-west-1":       false,
		"au.anthropic.claude-opus-5-5 ap-northeast-1":      false,
		"eu.anthropic.claude-fable-5-2 eu-west-1":          false,
		"anthropic.claude-opus-5-5 us-east-1":              false,
		"us.anthropic.claude-haiku-4-5-20251001 us-east-1": false,
	} {
		id, region, _ := strings.Cut(call, " ")
		if _, err := FindModel(id, region); (err == nil) != served {
			t.Errorf("%s gives %v", call, err)
		}
	}
}

func TestEachModelTakesItsOwnSettings(t *testing.T) {
	const (
		summary     = `"thinking":{"type":"adaptive","display":"summarized"},`
		budget      = `"thinking":{"type":"enabled","budget_tokens":2000},`
		effort      = `,"effort-2025-11-24"`
		interleaved = `,"interleaved-thinking-2025-05-14"`
	)
	for _, c := range []struct {
		model, thinking, betas, effort, maxTokens string
		want                                      string // the start of the refusal, or how the model thinks
	}{
		{"opus-5-5", "", "", "max", "128000", "hidden"},
		{"opus-5-5", summary, "", "max", "100", "shown"},
		{"opus-5-5", budget, "", "max", "4000", "thinking.type"},
		{"opus-5-5", "", "", "max", "128001", "max_tokens"},
		{"opus-5-5", "", effort, "max", "100", "anthropic_beta"},
		{"opus-4-8", "", "", "xhigh", "100", "none"},
		{"opus-4-8", `"thinking":{"type":"adaptive"},`, "", "xhigh", "100", "hidden"},
		{"sonnet-4-6", summary, "", "max", "100", "shown"},
		{"sonnet-4-6", summary, "", "xhigh", "100", "output_config.effort"},
		{opus45, budget, effort, "high", "4000", "shown"},
		{opus45, budget, effort + interleaved, "high", "2000", "shown"},
		{opus45, budget, effort, "high", "2000", "`max_tokens` must be greater"},
		{opus45, budget, "", "high", "4000", "anthropic_beta"},
		{opus45, budget, effort, "max", "4000", "output_config.effort"},
		{opus45, budget, effort, "high", "64001", "max_tokens"},
		{opus45, summary, effort, "high", "4000", "thinking.type"},
		{opus45, strings.Replace(budget, "2000", "1023", 1), effort, "high", "4000", "thinking.budget_tokens"},
	} {
		body := strings.NewReplacer(
			`"max_tokens":100`, c.thinking+`"max_tokens":`+c.maxTokens, `"max"`, `"`+c.effort+`"`,
			`2025-11-24"`, `2025-11-24"`+c.betas, `"name":"computer"`, `"name":"computer","enable_zoom":true`,
		).Replace(request(user(imageBlock(1, 1, 0))))
		got := "none"
		switch r, err := Parse([]byte(body), named(t, c.model), usual); {
		case err != nil:
			got = err.Error()
		case r.Summarizes:
			got = "shown"
		case r.Thinks:
			got = "hidden"
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestOlderModelsShrinkImagesAndHaveTheirOwnLimits(t *testing.T) {
	fullHD := imageBlock(1920, 1080, 0)
	r, err := Parse([]byte(request(user("{"+mark+fullHD[1:]))), named(t, "opus-4-6-v1"), usual)
	if err != nil {
		t.Fatal(err)
	}
	// The prefix is too short for this model to cache.
	want := Input{Plain: toolTokens + len("Be brief.")/bytesPerToken + 1 + 1560}
	if got := new(Cache).Charge(r, start); got != want || r.Screen != image.Pt(1456, 819) {
		t.Errorf("it sees %v, for %+v", r.Screen, got)
	}
	body := request(user(slices.Repeat([]string{imageBlock(1, 1, 0)}, 101)...))
	body = edited(t, edited(t, body, `"max"`, `"low"`), `2025-11-24"`, `2025-11-24","effort-2025-11-24"`)
	_, err = Parse([]byte(body), named(t, opus45), usual)
	if err == nil || !strings.Contains(err.Error(), "101 > 100") {
		t.Errorf("got %v", err)
	}
}

func TestMovedMarkersReadWhatTheLastRequestWrote(t *testing.T) {
	var cache Cache
	picture, before := imageBlock(1920, 1080, 0), 0
	for step := 2; step <= 6; step++ {
		got := cache.Charge(parse(t, conversation(t, picture, step, step-1, step)[step-1]), start)
		if got.Plain != 0 || got.Read != before {
			t.Errorf("step %d gives %+v after %d tokens", step, got, before)
		}
		before = got.Read + got.Written
	}
}
