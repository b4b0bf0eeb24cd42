package bedrock

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cuaplan/cuaplan/internal/contract/contracttest"
)

func send(t *testing.T, payload Payload, handle http.HandlerFunc) (Answer, *Failure) {
	t.Helper()
	config, _ := serve(t, handle)
	client, err := NewClient(t.Context(), config, Identity{}, contracttest.Strict())
	if err != nil {
		t.Fatal(err)
	}
	return client.Invoke(t.Context(), payload)
}

// endless is a body of any size that takes no memory.
type endless struct{ reads atomic.Int64 }

func (e *endless) ReadAt(p []byte, _ int64) (int, error) {
	e.reads.Add(1)
	return len(p), nil
}

func TestABodyIsStreamedWithItsLengthAndLabels(t *testing.T) {
	const size = 20 << 20
	labels := map[string]string{"episode": strings.Repeat("a", 300) + "/é\n[1]", "send": "2"}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	payload := Payload{Body: &endless{}, Size: size, SHA256: "0", Labels: labels}
	got, failure := send(t, payload, func(w http.ResponseWriter, r *http.Request) {
		if n, _ := io.Copy(io.Discard, r.Body); n != size || r.ContentLength != size {
			t.Errorf("got %d bytes of %d", n, r.ContentLength)
		}
		want := `{"episode":"` + strings.Repeat("a", 250) + `/___1_","send":"2"}`
		if header := r.Header.Get("X-Amzn-Bedrock-Request-Metadata"); header != want {
			t.Errorf("the labels are %s", header)
		}
		w.Header().Set("x-amzn-RequestId", "id-1")
		fmt.Fprint(w, finished)
	})
	runtime.ReadMemStats(&after)
	allocated := after.TotalAlloc - before.TotalAlloc
	if failure != nil || got.RequestID != "id-1" || allocated > size/4 {
		t.Errorf("got %+v and %+v, with %d bytes allocated", got, failure, allocated)
	}
}

func TestABodyIsNotReadAfterAnEarlyRefusal(t *testing.T) {
	body, returned, drained := &endless{}, make(chan struct{}), make(chan struct{})
	_, failure := send(t, Payload{Body: body, Size: 1 << 30, SHA256: "0"}, func(w http.ResponseWriter, _ *http.Request) {
		defer close(drained)
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-returned
		_, _ = io.Copy(io.Discard, conn)
	})
	reads := body.reads.Load()
	close(returned)
	<-drained
	if failure == nil || failure.Cause != TooLarge || body.reads.Load() != reads {
		t.Errorf("got %+v, and then %d more reads", failure, body.reads.Load()-reads)
	}
}

func TestABodyThatIsCutShortIsNotSent(t *testing.T) {
	payload := payloadOf("{}")
	payload.Size++
	_, failure := send(t, payload, func(http.ResponseWriter, *http.Request) { t.Error("it was sent") })
	if failure == nil || failure.Cause.Passing() || failure.PossiblyBilled {
		t.Errorf("got %+v", failure)
	}
}
