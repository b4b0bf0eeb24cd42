package osworld

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestNoMachineOutlivesTheRun(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"Ctrl-C": os.Interrupt, "kill": os.Kill} {
		for _, moment := range []string{"boot", "set-up", "episode"} {
			t.Run(name+" in the "+moment, func(t *testing.T) { testEndingAt(t, signal, moment) })
		}
	}
}

func testEndingAt(t *testing.T, signal os.Signal, moment string) {
	r := newRig(t, nil)
	r.needDesktop()
	r.write("checkout/evaluation_examples/test_all.json", `{"os": ["slow"]}`)
	r.write("checkout/evaluation_examples/examples/os/slow.json", `{"id": "slow", "instruction": "dawdle",
		"config": [{"type": "execute",
			"command": "cd `+r.dir+`; touch began; while [ -e slow-set-up ]; do sleep 0.1; done"}],
		"evaluator": {"command": "echo 1"}}`)
	brake := map[string]string{"boot": "checkout/slow-boot", "set-up": "slow-set-up", "episode": "no-brake"}[moment]
	r.write(brake, "")
	run, output := r.start(r.runArgs()...)
	r.awaitFile(map[string]string{
		"boot": "checkout/ledger", "set-up": "began", "episode": "run/trial/*/*/episode/screenshots/*",
	}[moment])
	r.eventually("a machine is up", func() bool { return len(r.machinesUp()) == 1 })
	r.must(run.Process.Signal(signal))
	if moment == "boot" && signal == os.Interrupt {
		r.awaitFile("cuaplan-osworld-*/*/stop")
		r.must(os.Remove(r.path(brake)))
	}
	_ = run.Wait()
	if signal == os.Kill {
		_ = os.Remove(r.path("checkout/slow-boot"))
		r.eventually("the machine stops", func() bool { return strings.Contains(r.read("checkout/ledger"), "stop ") })
	} else if r.requireNothingLeft(); run.ProcessState.ExitCode() != 130 {
		t.Fatalf("the run ended with %v:\n%s", run.ProcessState, output)
	}

	_ = os.Remove(r.path(brake))
	r.write("checkout/scenario.yaml", "turns: [{text: Done.}]")
	r.cuaplan(0, r.runArgs("--resume", "--rerun-unmeasured")...)
	r.requireNothingLeft()
	r.requireRewards(map[string]string{"os/slow": "1"})
}

func TestEveryMachineThatCannotBeStoppedIsNamed(t *testing.T) {
	// Each job's own error comes first, and must not hide the machine.
	const raises = `"instruction": "claim", "evaluator": {"command": "echo words"}`
	r := newRig(t, tasks{"os/one": raises, "os/two": raises})
	r.needDesktop()
	r.write("checkout/cannot-stop", "")
	r.edit("plans/osworld.yaml", "attempts: 3", "attempts: 1")
	printed := r.cuaplan(1, r.runArgs("--set", "desktops=2")...)
	if len(r.machinesUp()) != 2 {
		t.Fatalf("the machines are %v", r.machinesUp())
	}
	for address := range r.machinesUp() {
		r.requireIn(printed, "stop it yourself: image at "+address)
	}
	// The slot stays dirty, or each further job would leave a machine too.
	stop := func() error {
		command := exec.Command(r.python, r.path("plans/osworld_adapter.py"), "stop", r.path("run/stop"), "desktop-1")
		command.Env = append(os.Environ(), "TMPDIR="+r.dir)
		return command.Run()
	}
	marks, _ := filepath.Glob(r.path("cuaplan-osworld-*/*/machine"))
	if stop() == nil || len(marks) != 2 {
		t.Fatalf("a second reset passed, or the marks are %v", marks)
	}
	r.must(errors.Join(os.Remove(marks[0]), os.Remove(marks[1])))
	r.must(stop())
}

func TestAMachineThatNeverFinishesStartingIsNamed(t *testing.T) {
	r := newRig(t, tasks{"os/one": claimed})
	r.needDesktop()
	r.write("checkout/slow-boot", "")
	r.edit("plans/osworld_adapter.py", "BOOT_SECONDS = 480", "BOOT_SECONDS = 0")
	run, output := r.start(r.runArgs()...)
	r.eventually("a machine is up", func() bool { return len(r.machinesUp()) == 1 })
	r.must(run.Process.Signal(os.Interrupt))
	_ = run.Wait()
	r.requireIn(output.String(), "stop it yourself: a new one of the provider docker")
}

func TestADesktopThatIsAlreadyUp(t *testing.T) {
	const leavesAMark = `"instruction": "claim", "evaluator": {"command": "test -e mark || echo 1; touch mark"}`
	r := newRig(t, tasks{"os/first": leavesAMark, "os/second": leavesAMark})
	r.needDesktop()
	r.write("home/mark", "")
	desktop := exec.Command("../desktop/desktop.sh", "start", "0", r.path("home"))
	stdout, err := desktop.StdoutPipe()
	r.must(err)
	r.must(desktop.Start())
	t.Cleanup(func() {
		_ = desktop.Process.Signal(syscall.SIGTERM)
		_ = desktop.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	r.must(err)
	address := strings.TrimPrefix(strings.TrimSpace(line), "http://")

	remote := r.runArgs("--set", "provider=remote", "--set", "machines=['"+address+"']")
	r.requireIn(r.cuaplan(1, append(remote, "--out", "refused")...), "needs `machines`, and `revert`")
	r.write("plans/revert", "#!/bin/sh\nrm ../home/mark\necho $1 >>../reverted\n")
	r.cuaplan(0, append(remote, "--set", "revert=[./revert]")...)
	r.requireRewards(map[string]string{"os/first": "1", "os/second": "1"})
	if reverted := r.read("reverted"); reverted != address+"\n"+address+"\n" {
		t.Errorf("the revert ran for %q", reverted)
	}
}
