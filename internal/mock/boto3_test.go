package mock_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

// A client that shares neither code nor language with the mock must be able to finish an episode on it.
func TestBoto3CompletesAnEpisode(t *testing.T) {
	const loop = "../../bench/baselines/boto3_loop.py"
	python := cmp.Or(os.Getenv("PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import boto3, PIL").Run(); err != nil {
		t.Skipf("%s lacks boto3 or pillow (%v); set PYTHON to one that has them", python, err)
	}
	server := mocktest.Start(t, "")
	client := exec.Command(python, loop, server.URL, "15", filepath.Join(t.TempDir(), "out"))
	client.Env = append(server.Exports(), "AWS_EC2_METADATA_DISABLED=true", "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
	if out, err := client.CombinedOutput(); err != nil || string(out) != "5 calls\n" {
		t.Fatalf("%v: %s", err, out)
	}
	for place, want := range map[mock.Place]int{mock.AtSTS: 1, mock.AtEpisode: 5, mock.AtScreenshot: 5, mock.AtAction: 4} {
		if got := len(server.Received(place)); got != want {
			t.Errorf("%d requests at %s, want %d", got, place, want)
		}
	}
}
