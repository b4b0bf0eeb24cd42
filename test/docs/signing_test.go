package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuaplan/cuaplan/internal/record"
)

func needSSH(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("there is no ssh-keygen; install openssh-client")
	}
}

func TestTheSigningRecipeFindsWhatWasRewritten(t *testing.T) {
	needSSH(t)
	_, section, _ := strings.Cut(read(t, "docs/run-folder.md"), "## Sign a run")
	blocks, dir := fence.FindAllStringSubmatch(section, 2), t.TempDir()
	sign, check := blocks[0][2], blocks[1][2]
	play := func(script, failure string) {
		t.Helper()
		shell := exec.Command("bash", "-ec", script)
		shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
		if out, err := shell.CombinedOutput(); (err == nil) != (failure == "") || !strings.Contains(string(out), failure) {
			t.Fatalf("%s\ngave %v, want %q\n%s", script, err, failure, out)
		}
	}
	play("echo 'stages: [{uses: command, with: {run: [echo]}}]' > plan.yaml\n"+
		"cuaplan run plan.yaml --out runs/first\n"+sign+check, "")

	play("echo more > runs/first/command/stdout.txt\n"+check, "stdout.txt changed")
	if _, err := record.Seal(filepath.Join(dir, "runs/first")); err != nil {
		t.Fatal(err)
	}
	play("cuaplan verify runs/first", "")
	play(check, "incorrect signature")

	play("mv allowed_signers trusted; rm eval-key*\n"+sign+"mv trusted allowed_signers\n"+check, "Could not verify")
}
