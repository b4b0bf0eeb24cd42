package faults

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/pkg/plan"
)

// inject is a run with one fault. Only a hang needs the stage to give up.
func inject(stage string, at mock.Place, call int, kind string) setup {
	s := setup{scenario: fmt.Sprintf("faults: [{at: %s, call: %d, kind: %s}]", at, call, kind)}
	if kind == "hang" {
		s.impatient = stage
	}
	return s
}

// In each table, says matches the cause and then the remedy.
var endpointFaults = map[string]struct {
	says           string
	possiblyBilled int
}{
	"throttling":          {`ThrottlingException.*; .*calls_per_minute`, 0},
	"quota_exceeded":      {`ServiceQuotaExceededException.*; .*higher quota`, 0},
	"access_denied":       {`AccessDeniedException.*; allow the caller bedrock:InvokeModel`, 0},
	"expired_token":       {`ExpiredTokenException.*; sign in`, 0},
	"not_found":           {`ResourceNotFoundException.*; check .*region`, 0},
	"validation":          {`ValidationException.*; check the contract`, 0},
	"model_not_ready":     {`ModelNotReadyException.*; .*again later`, 0},
	"model_timeout":       {`ModelTimeoutException.*; .*again later`, 1},
	"model_error":         {`ModelErrorException.*; .*again later`, 1},
	"internal_error":      {`HTTP 500.*; .*again later`, 1},
	"service_unavailable": {`HTTP 503.*; .*again later`, 0},
	"hang":                {`had not answered.*; .*longer timeout`, 1},
	"dropped_connection":  {`connection .* broke.*; check the network`, 1},
	"cut_off_body":        {`unexpected EOF.*; check`, 1},
	"not_json":            {`not .*JSON.*; check that .* endpoint`, 1},
}

func TestEndpointFaultsInAnEpisode(t *testing.T) {
	t.Parallel()
	for kind, want := range endpointFaults {
		t.Run(kind, func(t *testing.T) {
			r := start(t, inject("episode", mock.AtEpisode, 2, kind))
			r.wantStop("episode", plan.Error, want.says)
			r.wantRequests(mock.AtEpisode, 2)
			r.wantRequests(mock.AtAction, 1)
			r.wantRequests(mock.AtCommand, 0)
			if record := r.wantEnding(episode.EndpointError); record.PossiblyBilled != want.possiblyBilled {
				t.Errorf("%d calls are possibly billed", record.PossiblyBilled)
			}
		})
	}
}

func TestEndpointFaultsInAPreflight(t *testing.T) {
	t.Parallel()
	for kind, call := range map[string]int{"access_denied": 1, "throttling": 3, "hang": 2, "dropped_connection": 4, "not_json": 6} {
		t.Run(kind, func(t *testing.T) {
			r := start(t, inject("preflight", mock.AtPreflight, call, kind))
			r.wantStop("preflight", plan.Error, endpointFaults[kind].says)
			r.wantRequests(mock.AtPreflight, call)
			r.wantRequests(mock.AtEpisode, 0)
			r.wantRequests(mock.AtScreenshot, 0)
		})
	}
}

func TestAPreflightThatProvesNothingUnlocksNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][2]string{
		"stops early": {`preflight: [{text: Done.}]`, `after 1 of 6 turns; run the preflight again`},
		"no thinking": {`preflight: [{actions: [{action: screenshot}], without: [thinking], repeat: 9}]`, `signed_thinking_replayed.*; `},
		"clicks":      {`preflight: [{actions: [{action: left_click}]}]`, `only screenshot, not left_click`},
		"refuses":     {`preflight: [{stop_reason: refusal}]`, `stopped \(refusal\)`},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: c[0]})
			r.wantStop("preflight", plan.Failed, c[1])
			r.wantRequests(mock.AtEpisode, 0)
			r.wantRequests(mock.AtAction, 0)
		})
	}
}

func TestNothingFollowsABadIdentity(t *testing.T) {
	t.Parallel()
	sts := func(kind string) setup { return inject("caller_identity", mock.AtSTS, 1, kind) }
	for name, c := range map[string]struct {
		setup
		status plan.Status
		says   string
		calls  int
	}{
		"root":           {setup{scenario: "principal: root"}, plan.Failed, `root credentials; use an IAM role`, 1},
		"empty":          {setup{scenario: "principal: empty"}, plan.Failed, `empty .*principal.*; check the credentials`, 1},
		"no credentials": {setup{noCredentials: true}, plan.Error, `no usable AWS credentials.*; sign in`, 0},
		"access denied":  {sts("access_denied"), plan.Error, `AccessDenied.*; ask`, 1},
		"expired token":  {sts("expired_token"), plan.Error, `ExpiredToken.*; sign in`, 1},
		"throttling":     {sts("throttling"), plan.Error, `Throttling.*; .*again later`, 1},
		"dropped":        {sts("dropped_connection"), plan.Error, `connection .* broke.*; check the network`, 1},
		"not XML":        {sts("not_json"), plan.Error, `STS.*; check`, 1},
		"hang":           {sts("hang"), plan.Error, `had not answered.*; .*timeout`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, c.setup)
			r.wantStop("caller_identity", c.status, c.says)
			r.wantRequests(mock.AtSTS, c.calls)
			r.wantRequests(mock.AtPreflight, 0)
		})
	}
}

func TestTurnsThatEndAnEpisode(t *testing.T) {
	t.Parallel()
	const click = `{action: left_click, coordinate: [10, 10]}`
	for name, c := range map[string]struct {
		turn   string
		ending episode.Ending
		status plan.Status
		says   string
	}{
		"max_tokens":     {`{stop_reason: max_tokens, actions: [` + click + `]}`, episode.ModelStopped, plan.Failed, `\(max_tokens\).*; raise max_tokens`},
		"refusal":        {`{stop_reason: refusal}`, episode.ModelStopped, plan.Failed, `\(refusal\).*; .*cuaplan show`},
		"pause_turn":     {`{stop_reason: pause_turn}`, episode.ModelStopped, plan.Failed, `\(pause_turn\).*; `},
		"stop_sequence":  {`{stop_reason: stop_sequence}`, episode.ModelStopped, plan.Failed, `\(stop_sequence\).*; `},
		"context window": {`{stop_reason: model_context_window_exceeded}`, episode.ModelStopped, plan.Failed, `window_exceeded\).*; lower max_steps`},
		"unknown reason": {`{stop_reason: tired}`, episode.ModelStopped, plan.Failed, `\(tired\).*; `},
		"no tool_use":    {`{stop_reason: tool_use}`, episode.EndpointError, plan.Error, `holds no call.*; `},
		"one of several": {`{actions: [` + click + `, {action: zoom}]}`, episode.ActionRejected, plan.Failed, `nothing of its turn ran: .*zoom`},
		"off the screen": {`{actions: [{action: left_click, coordinate: [480, 10]}]}`, episode.ActionRejected, plan.Failed, `nothing of its turn ran: .*480`},
		"another tool":   {`{tool: bash, actions: [{command: ls}]}`, episode.ActionRejected, plan.Failed, `nothing of its turn ran: .*tool`},
		"non-ASCII text": {`{actions: [` + click + `, {action: type, text: é}]}`, episode.BackendError, plan.Error, `; nothing of this turn was sent`},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: "turns: [" + c.turn + "]"})
			r.wantStop("episode", c.status, c.says)
			r.wantEnding(c.ending)
			r.wantRequests(mock.AtEpisode, 1)
			r.wantRequests(mock.AtAction, 0)
		})
	}
}

func TestGuestFaults(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at         mock.Place
		kind, says string
	}{
		{mock.AtAction, "script_fails", `exited with status 1.*; check that its python`},
		{mock.AtAction, "internal_error", `HTTP 500.*; see the guest server's log`},
		{mock.AtAction, "dropped_connection", `did not answer /execute.*; check that the slot is up`},
		{mock.AtAction, "not_json", `not JSON.*; check`},
		{mock.AtAction, "hang", `desktop.*timeout.*; `},
		{mock.AtScreenshot, "damaged_png", `PNG is damaged.*; `},
		{mock.AtScreenshot, "wrong_size", `480x271.*480x270; change`},
		{mock.AtScreenshot, "cut_off_body", `did not answer /screenshot.*; check that the slot is up`},
		{mock.AtScreenshot, "not_json", `not a PNG`},
	} {
		t.Run(fmt.Sprint(c.at, " ", c.kind), func(t *testing.T) {
			r := start(t, inject("episode", c.at, 2, c.kind))
			r.wantStop("episode", plan.Error, c.says)
			r.wantEnding(episode.BackendError)
			r.wantRequests(c.at, 2)
			r.wantRequests(mock.AtEpisode, map[mock.Place]int{mock.AtAction: 2, mock.AtScreenshot: 1}[c.at])
		})
	}
}

func TestACheckerThatBreaksGivesNoVerdict(t *testing.T) {
	t.Parallel()
	for kind, says := range map[string]string{
		"script_fails": `status 1.*; `, "internal_error": `HTTP 500.*; see`, "hang": `had not answered /execute`,
	} {
		t.Run(kind, func(t *testing.T) {
			r := start(t, inject("checker_hook", mock.AtCommand, 1, kind))
			r.wantStop("checker_hook", plan.Error, says)
			r.wantEnding(episode.DoneClaimed)
			r.wantRequests(mock.AtCommand, 1)
		})
	}
}

func TestASlotThatIsDown(t *testing.T) {
	// A socket that is bound but does not listen refuses connections, and no one else can take its port.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(socket)
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	address, _ := syscall.Getsockname(socket)
	r := start(t, setup{slot: fmt.Sprint(address.(*syscall.SockaddrInet4).Port)})
	r.wantStop("episode", plan.Error, `connection refused.*; check that the slot is up`)
	r.wantEnding(episode.BackendError)
	r.wantRequests(mock.AtEpisode, 0)
}
