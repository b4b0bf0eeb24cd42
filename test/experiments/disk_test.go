package experiments

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// onSmallDisk runs its arguments on a disk of $1 bytes, and then leaves what they wrote in ./disk.
const onSmallDisk = `
set -e
mkdir disk kept
unshare -rm sh -c 'mount -t tmpfs -o size=$1 tmpfs disk; shift; "$@"; echo "exit status $?"; cp -a disk/. kept' sh "$@"
rmdir disk
mv kept disk
`

func TestAFullDiskLosesNothingAndResetsStillRun(t *testing.T) {
	if output, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small disk: %v %s", err, output)
	}
	for _, kibibytes := range []int{4, 20, 60, 200, 450, 600, 770, 900, 1100, 1300} {
		t.Run(fmt.Sprint(kibibytes, "k"), func(t *testing.T) {
			w, files := newWitness(t), map[string][]byte{}
			output, err := w.command("sh", append([]string{"-c", onSmallDisk, "sh", fmt.Sprint(kibibytes, "k"), "cuaplan"}, w.runArgs(8)...)...).CombinedOutput()
			if text := string(output); err != nil || !strings.Contains(text, "exit status 1\n") || !strings.Contains(text, "no space left on device") || !strings.Contains(text, "--resume") {
				t.Fatalf("%v\n%s", err, output)
			}
			w.everySlotWasReset()
			w.nothingWasLost(files)
			w.cuaplan(1, "verify", "disk/run")

			_ = w.command("cuaplan", w.runArgs(8, "--resume")...).Run() // it passes only if no job was cut off
			w.nothingHappenedTwice()
			w.cuaplan(0, w.runArgs(8, "--resume", "--rerun-unmeasured")...)
			w.nothingWasLost(files)
			w.cuaplan(0, "verify", "disk/run")
		})
	}
}
