package mock_test

import (
	"encoding/base64"
	"image"
	"testing"

	"github.com/cuaplan/cuaplan/internal/mock"
	"github.com/cuaplan/cuaplan/internal/mock/desktop"
)

var fullHD = image.Pt(1920, 1080)

func BenchmarkDraw(b *testing.B) {
	for b.Loop() {
		desktop.Sample(fullHD, 0).PNG()
	}
}

// BenchmarkInvoke16MB times a whole call with 40 screenshots of 300 KB, the SDK's side included.
func BenchmarkInvoke16MB(b *testing.B) {
	server, err := mock.Start(mock.AnyPort, mock.DefaultScenario())
	check(b, err)
	defer server.Close()
	data := base64.StdEncoding.EncodeToString(desktop.Sample(fullHD, 0).Photo(300_000, 1))
	content := make([]object, 40)
	for i := range content {
		content[i] = object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": data}}
	}
	chat := newChat(server, "")
	chat.messages[0]["content"] = content
	input := chat.input()
	b.SetBytes(int64(len(input.Body)))
	for b.Loop() {
		_, err := chat.client.InvokeModel(b.Context(), input)
		check(b, err)
	}
}
