// Package osworld tests plans/osworld.yaml, as `cuaplan init` writes it, against a stand-in for an OSWorld checkout
// whose machines are real test desktops.
package osworld

import (
	"cmp"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// The test binary is also cuaplan, when it is started under that name.
func TestMain(m *testing.M) {
	if os.Args[0] == "cuaplan" {
		os.Exit(cli.Main(stages.Builtin()))
	}
	m.Run()
}

// tasks gives the JSON of each task, without its id, by DOMAIN/ID.
type tasks map[string]string

// rig is a user's folder, with the plans and a checkout.
type rig struct {
	*testing.T
	dir, python string
	// env is added to cuaplan's.
	env []string
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

func newRig(t *testing.T, all tasks) *rig {
	t.Parallel()
	r := &rig{t, t.TempDir(), cmp.Or(os.Getenv("PYTHON"), absolute("../../.tools/python/bin/python")), nil}
	r.cuaplan(0, "init")
	r.must(os.CopyFS(r.path("checkout"), os.DirFS("testdata")))
	list := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		domain, id, _ := strings.Cut(name, "/")
		list[domain] = append(list[domain], id)
		r.write("checkout/evaluation_examples/examples/"+name+".json", `{"id": "`+id+`", `+all[name]+`}`)
	}
	listed, err := json.Marshal(list)
	r.must(err)
	r.write("checkout/evaluation_examples/test_all.json", string(listed))
	t.Cleanup(func() {
		for _, pid := range r.machinesUp() {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
	})
	return r
}

func (r *rig) needDesktop() {
	_, err := os.Stat("../../.tools/desktop/pins")
	if err != nil || exec.Command(r.python, "-c", "import requests").Run() != nil {
		const reason = "this needs test/desktop/desktop.sh install, and scripts/python.sh"
		if os.Getenv("CUAPLAN_TEST_DESKTOP") == "required" {
			r.Fatal(reason)
		}
		r.Skip(reason)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, text string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(text), 0o755))
}

func (r *rig) edit(name, old, replacement string) {
	r.requireIn(r.read(name), old)
	r.write(name, strings.Replace(r.read(name), old, replacement, 1))
}

// read gives nothing for a file that is not there.
func (r *rig) read(name string) string {
	data, _ := os.ReadFile(r.path(name))
	return string(data)
}

func (r *rig) start(args ...string) (*exec.Cmd, *strings.Builder) {
	self, err := os.Executable()
	r.must(err)
	command, output := exec.CommandContext(r.Context(), self, args...), &strings.Builder{}
	command.Args[0], command.Dir, command.Stdout, command.Stderr = "cuaplan", r.dir, output, output
	command.Env = append(os.Environ(), "TEST_DESKTOP="+absolute("../desktop/desktop.sh"), "TMPDIR="+r.dir)
	command.Env = append(command.Env, r.env...)
	r.must(command.Start())
	return command, output
}

func (r *rig) cuaplan(status int, args ...string) string {
	r.Helper()
	command, output := r.start(args...)
	if err := command.Wait(); command.ProcessState.ExitCode() != status {
		r.Fatalf("cuaplan %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, output)
	}
	return output.String()
}

// runArgs runs the plan with the mock model, and without its pauses.
func (r *rig) runArgs(more ...string) []string {
	return append([]string{
		"run", "plans/osworld.yaml", "--mock-model", "--scenario", "checkout/scenario.yaml", "--out", "run",
		"--set", "osworld=checkout", "--set", "python=" + r.python, "--set", "sleep=0s",
		"--set", "seconds_after_set_up=0", "--set", "seconds_before_scoring=0",
	}, more...)
}

// machinesUp gives the process of each machine that has started and that still answers.
func (r *rig) machinesUp() map[string]int {
	up := map[string]int{}
	for line := range strings.Lines(r.read("checkout/ledger")) {
		if words := strings.Fields(line); words[0] == "start" {
			up[words[1]], _ = strconv.Atoi(words[2])
		} else if words[0] == "stop" {
			delete(up, words[1])
		}
	}
	maps.DeleteFunc(up, func(address string, _ int) bool {
		connection, err := net.Dial("tcp", address)
		return err != nil || connection.Close() != nil
	})
	return up
}

func (r *rig) requireNothingLeft() {
	r.Helper()
	mailboxes, _ := filepath.Glob(r.path("cuaplan-osworld-*/*/job"))
	if up := r.machinesUp(); len(up)+len(mailboxes) > 0 {
		r.Errorf("the run left the machines %v and the files %v", up, mailboxes)
	}
}

func (r *rig) requireIn(text string, wanted ...string) {
	r.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			r.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

const modelFolder = "pyautogui/screenshot/mock-us.anthropic.claude-opus-5-5/"

// requireRewards exports the run, and compares its rewards by DOMAIN/ID. It gives what the export printed.
func (r *rig) requireRewards(want map[string]string) string {
	r.Helper()
	r.cuaplan(0, "verify", "run")
	printed := r.cuaplan(0, "export", "osworld", "run", "--out", "results")
	got := map[string]string{}
	files, _ := filepath.Glob(r.path("results/" + modelFolder + "*/*/result.txt"))
	for _, file := range files {
		name := strings.TrimPrefix(filepath.Dir(file), r.path("results/"+modelFolder)+"/")
		got[name] = strings.TrimSpace(r.read("results/" + modelFolder + name + "/result.txt"))
	}
	if !maps.Equal(got, want) {
		r.Errorf("the rewards are %v, want %v\n%s", got, want, printed)
	}
	return printed
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (r *rig) awaitFile(pattern string) {
	r.Helper()
	r.eventually(pattern+" exists", func() bool {
		found, _ := filepath.Glob(r.path(pattern))
		return len(found) > 0
	})
}
