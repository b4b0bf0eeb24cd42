package record

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnEditIsNoticedThoughSizeAndTimeAreKept(t *testing.T) {
	var digests FileDigests
	path, written := filepath.Join(t.TempDir(), "program"), time.Unix(1e9, 0)
	for _, size := range []int{10, rereadBytes + 1} {
		for _, fill := range []string{"a", "b"} {
			time.Sleep(20 * time.Millisecond) // past a tick of the clock that files are stamped by
			data := bytes.Repeat([]byte(fill), size)
			if os.WriteFile(path, data, 0o600) != nil || os.Chtimes(path, written, written) != nil {
				t.Fatal("cannot write the file")
			}
			if got := digests.Of(path); got != Digest(data) {
				t.Errorf("%d bytes of %s have the digest %s", size, fill, got)
			}
		}
	}
	if got := digests.Of(filepath.Dir(path)); got != "" {
		t.Errorf("a folder has the digest %s", got)
	}
}
