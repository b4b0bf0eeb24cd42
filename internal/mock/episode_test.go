package mock_test

import (
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

const (
	untouched = "archive\nbudget.csv\ndrafts\nnotes.txt\nphotos\n"
	renamed   = "archive\nbudget.csv\nfinal\nnotes.txt\nphotos\n"
	fixtures  = "../../fixtures/scenarios"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtures, name))
	check(t, err)
	return string(data)
}

func TestScenariosWorkAtAnyScreenSize(t *testing.T) {
	for name, want := range map[string]struct {
		scenario, listing string
		calls             int
	}{
		"default":      {"", renamed, 5},
		"context menu": {fixture(t, "context-menu.yaml"), renamed, 4},
		"wrong click":  {fixture(t, "wrong-click.yaml"), untouched, 5},
	} {
		server := mocktest.Start(t, want.scenario)
		for _, screen := range []image.Point{{1920, 1080}, {1024, 768}, {601, 1333}, {64, 48}} {
			url, release := server.NewDesktop()
			chat := newChat(server.Server, "Rename it.")
			chat.screen = screen
			if calls, listing := chat.play(t, url); calls != want.calls || listing != want.listing {
				t.Errorf("%s at %v: %d calls left %q", name, screen, calls, listing)
			}
			release()
		}
	}
}

func TestEveryFixtureLoads(t *testing.T) {
	paths, _ := filepath.Glob(fixtures + "/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		_, err := mock.LoadScenario(path)
		check(t, err)
	}
}

func TestEpisodesSideBySideDoNotMeet(t *testing.T) {
	server := mocktest.Start(t, "")
	var episodes sync.WaitGroup
	for range 16 {
		episodes.Go(func() {
			url, release := server.NewDesktop()
			defer release()
			if calls, listing := newChat(server.Server, "Rename it.").play(t, url); calls != 5 || listing != renamed {
				t.Errorf("%d calls left %q", calls, listing)
			}
		})
	}
	episodes.Wait()
}

func TestTurns(t *testing.T) {
	chat := newChat(mocktest.Start(t, `
turns:
  - {text: "<a> & b", actions: [{action: wait, duration: 0.5}, {action: type, text: 007, key: null}], output_tokens: 77, repeat: 2}
  - {tool: bash, actions: [{}], stop_reason: pause_turn, without: [thinking, output_tokens]}
  - {output_tokens: 1001, without: [usage]}
`).Server, "Go.")
	for range 2 {
		a := chat.next(t)
		uses := a.blocks("tool_use")
		inputs := string(encode([]any{uses[0]["input"], uses[1]["input"]}))
		if a.text() != "<a> & b" || a.StopReason != "tool_use" || a.Usage["output_tokens"] != 77 || uses[0]["id"] == uses[1]["id"] ||
			inputs != `[{"action":"wait","duration":0.5},{"action":"type","key":null,"text":"007"}]` {
			t.Errorf("the repeated turn is %+v", a)
		}
	}
	a := chat.next(t)
	counts := fmt.Sprint(slices.Sorted(maps.Keys(a.Usage)))
	if len(a.Content) != 1 || a.Content[0]["name"] != "bash" || a.StopReason != "pause_turn" ||
		counts != "[cache_creation_input_tokens cache_read_input_tokens input_tokens]" {
		t.Errorf("the third turn is %+v", a)
	}
	if a := chat.next(t); a.StopReason != "max_tokens" || a.Usage != nil {
		t.Errorf("a turn longer than max_tokens is %+v", a)
	}
	if a := chat.next(t); a.StopReason != "end_turn" || len(a.blocks("tool_use")) > 0 {
		t.Errorf("after the last turn comes %+v", a)
	}
}

func TestPreflightAsksOnlyForScreenshots(t *testing.T) {
	server := mocktest.Start(t, "preflight: [{text: first, actions: [{action: screenshot}]}]")
	chat := newChat(server.Server, "Preflight: take screenshots.")
	for call := range 8 {
		a := chat.next(t)
		input := string(encode(a.blocks("tool_use")[0]["input"]))
		if input != `{"action":"screenshot"}` || a.blocks("thinking")[0]["signature"] == nil || (a.text() == "first") != (call == 0) {
			t.Errorf("call %d is answered with %+v", call+1, a)
		}
	}
	if len(server.Received(mock.AtPreflight)) != 8 || len(server.Received(mock.AtEpisode)) != 0 {
		t.Error("the calls were not counted as a preflight's")
	}
}

func TestLatencyDelaysTheAnswer(t *testing.T) {
	chat, started := newChat(mocktest.Start(t, "latency: 60ms").Server, "Go."), time.Now()
	if chat.next(t); time.Since(started) < 60*time.Millisecond {
		t.Error("the answer came early")
	}
}

func TestCasesGoByInstructionAndEffort(t *testing.T) {
	server := mocktest.Start(t, `
turns: [{text: usual}]
cases:
  - {when: {instruction: hard, effort: low}, turns: [{text: both}]}
  - {when: {instruction: hard}, turns: [{text: hard}]}
`)
	for _, c := range [][3]string{{"a hard task", "low", "both"}, {"a hard task", "max", "hard"}, {"an easy task", "low", "usual"}} {
		chat := newChat(server.Server, c[0])
		chat.effort = c[1]
		if got := chat.next(t).text(); got != c[2] {
			t.Errorf("%q at effort %s gets %q", c[0], c[1], got)
		}
	}
}

// picked says, for each of 100 episodes, whether it got the case. An episode must keep its case to the end.
func picked(t *testing.T, settings string, instruction func(int) string) (which string, count int) {
	server := mocktest.Start(t, settings+`
turns: [{text: "-", actions: [{action: screenshot}], repeat: 2}]
`)
	for i := range 100 {
		chat := newChat(server.Server, instruction(i))
		chat.effort = []string{"high", "max"}[i/50]
		first := chat.next(t).text()
		if second := chat.next(t).text(); second != first {
			t.Fatalf("episode %d changed from %q to %q", i, first, second)
		}
		if which += first; first == "x" {
			count++
		}
	}
	return which, count
}

func TestShareAndChanceAreSeeded(t *testing.T) {
	const turns = `, turns: [{text: x, actions: [{action: screenshot}], repeat: 2}]}]`
	share, chance := "cases: [{when: {share: 0.3}"+turns, "cases: [{when: {chance: 0.3}"+turns
	byShare, count := picked(t, share, func(i int) string { return fmt.Sprint("task ", i%50) })
	if byShare[:50] != byShare[50:] || count < 16 || count > 44 {
		t.Errorf("a share should pick the same tasks at each effort, about 30 of 100: %s", byShare)
	}
	oneTask := func(int) string { return "task" }
	byChance, count := picked(t, chance, oneTask)
	again, _ := picked(t, chance, oneTask)
	reseeded, _ := picked(t, "seed: 2\n"+chance, oneTask)
	if count < 20 || count > 40 || again != byChance || reseeded == byChance {
		t.Errorf("a chance should pick about 30 of 100 repeats, by the seed:\n%s\n%s\n%s", byChance, again, reseeded)
	}
}
