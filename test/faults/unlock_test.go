package faults

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

const laterRun = `
name: later
params: {proof: {type: path}, preflight: {type: path}, slot: {type: string}}
stages:
  - uses: caller-identity
  - uses: episode
    with: {contract: "${{ params.proof }}/freeze", preflight: "${{ params.preflight }}", slot: "${{ params.slot }}", instruction: Go.}
`

// unnamed serves the mock without the headers that name it, and so stands in for a real endpoint.
func unnamed(t *testing.T, server *mocktest.Server) string {
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Header.Del("Cuaplan-Mock")
		response.Header.Set("X-Amzn-Requestid", strings.TrimPrefix(response.Header.Get("X-Amzn-Requestid"), "mock-"))
		return nil
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL
}

// copyEdited copies a run's preflight, with its preflight.json edited.
func copyEdited(t *testing.T, run string, oldNew ...string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(run, "preflight"))); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "preflight.json")
	data, err := os.ReadFile(path)
	if err != nil || os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(data))), 0o600) != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyARealPreflightUnlocksRealCalls(t *testing.T) {
	t.Parallel()
	server := mocktest.Start(t, "")
	front := unnamed(t, server)
	mocked, unmocked := server.Exports(), append(server.Exports(), "AWS_ENDPOINT_URL="+front)
	prove := func(env []string) string {
		dir := filepath.Join(t.TempDir(), "run")
		desktop, _ := server.NewDesktop()
		if status, output := cuaplan(t, env, "run", sixStagePlan(t, ""), "--set", "slot="+desktop, "--out", dir); status != 0 {
			t.Fatal(output)
		}
		if status, output := cuaplan(t, nil, "verify", dir); status != 0 {
			t.Fatal(output)
		}
		return dir
	}
	mockProof, proof := prove(mocked), prove(unmocked)
	alone := copyEdited(t, proof)
	if err := os.Remove(filepath.Join(alone, "journal.jsonl")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		env             []string
		preflight, want string
	}{
		{unmocked, copyEdited(t, proof), "done_claimed"},
		{mocked, alone, "done_claimed"},
		{unmocked, alone, "copy the preflight's whole folder"},
		{unmocked, copyEdited(t, mockProof), "ran against the mock"},
		{unmocked, copyEdited(t, mockProof, `"mock": true`, `"mock": false`, `"kind": "mock"`, `"kind": "custom"`, server.URL, front), "was changed after it ran"},
		{append(server.Exports(), "AWS_ENDPOINT_URL_BEDROCK_RUNTIME="+front), copyEdited(t, mockProof), "the mock never unlocks real calls"},
	} {
		before := len(server.Received(mock.AtEpisode))
		_, output := cuaplan(t, test.env, "run", savePlan(t, laterRun), "--out", filepath.Join(t.TempDir(), "run"),
			"--set", "proof="+proof, "--set", "preflight="+test.preflight, "--set", "slot="+server.URL)
		if called := len(server.Received(mock.AtEpisode)) > before; !strings.Contains(output, test.want) || called != (test.want == "done_claimed") {
			t.Errorf("want %q; the model was called: %v\n%s", test.want, called, output)
		}
	}
}
