package mock_test

import (
	"image"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock/mocktest"
)

const (
	untouched = "archive\nbudget.csv\ndrafts\nnotes.txt\nphotos\n"
	renamed   = "archive\nbudget.csv\nfinal\nnotes.txt\nphotos\n"
)

func TestDefaultScenarioRenamesAtAnyScreenSize(t *testing.T) {
	server := mocktest.Start(t, "")
	for _, screen := range []image.Point{{1920, 1080}, {1024, 768}, {601, 1333}, {32, 24}} {
		url, release := server.NewDesktop()
		chat := newChat(server.Server, "Rename it.")
		chat.screen = screen
		if calls, listing := chat.play(t, url); calls != 5 || listing != renamed {
			t.Errorf("%v: %d calls left %q", screen, calls, listing)
		}
		release()
	}
}
