package guest

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

var size = image.Pt(16, 9)

func samplePNG(t *testing.T) []byte {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rectangle{Max: size})); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// serve gives a client of handler, and the count of the requests that arrived.
func serve(t *testing.T, handler http.HandlerFunc) (*Client, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return New(server.URL + "/"), &requests
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestPerformSendsTheProtocolsRequest(t *testing.T) {
	client, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		const want = `{"command":["python","-c","import pyautogui; import time; pyautogui.FAILSAFE = False; time.sleep(1)"],"shell":false}`
		if body, _ := io.ReadAll(r.Body); string(body) != want || r.Method+r.URL.Path != "POST/execute" || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("got %s %s %s", r.Method, r.URL, body)
		}
		answer(200, `{"status":"success","output":"\ud800","returncode":0}`)(w, r)
	})
	if err := client.Perform(t.Context(), "time.sleep(1)"); err != nil {
		t.Error(err)
	}
	if err := client.Perform(t.Context(), "import os"); err == nil || requests.Load() != 1 {
		t.Errorf("a script with code gave %v after %d requests", err, requests.Load())
	}
}

func TestEachFaultIsAnErrorAfterOneRequest(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"status 1 on the guest ⟦NameError: x⟧": answer(200, `{"status":"success","error":"Traceback\nNameError: x\n","returncode":1}`),
		`returncode ⟦{"status":"success"}⟧`:    answer(200, `{"status":"success"}`),
		`returncode ⟦{"returncode":null}⟧`:     answer(200, `{"returncode":null}`),
		`returncode ⟦<html>\x1b[2J⟧`:           answer(200, "<html>\x1b[2J"),
		"HTTP 500 ⟦timed out⟧":                 answer(500, "timed out"),
		"HTTP 501":                             answer(501, ""),
		"HTTP 302":                             answer(302, "", "Location", "/elsewhere"),
		"HTTP 307":                             answer(307, "", "Location", "/elsewhere"),
		ErrNotSimulated.Error():                answer(501, "", "Cuaplan-Mock", "1"),
		"unexpected EOF":                       answer(200, "{", "Content-Length", "99"),
		"check that the slot is up":            func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"over the limit of 64 MiB": func(w http.ResponseWriter, _ *http.Request) {
			for block, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(block)
			}
		},
	} {
		client, requests := serve(t, handler)
		err := client.Perform(t.Context(), "time.sleep(0)")
		if err == nil || !strings.Contains(err.Error(), want) || requests.Load() != 1 {
			t.Errorf("got %v after %d requests, want %q after one", err, requests.Load(), want)
		}
	}
}

// net/http sends a GET again if a connection that it had used before is dropped.
func TestADroppedScreenshotIsNotAskedForAgain(t *testing.T) {
	var answered atomic.Bool
	client, requests := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if answered.Swap(true) {
			panic(http.ErrAbortHandler)
		}
		_, _ = w.Write(samplePNG(t))
	})
	_, first := client.Screenshot(t.Context(), size)
	_, second := client.Screenshot(t.Context(), size)
	if first != nil || second == nil || requests.Load() != 2 {
		t.Errorf("got %v and %v after %d requests", first, second, requests.Load())
	}
}

func TestCancellingEndsACallThatHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, _ := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := client.Screenshot(ctx, size); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
}

func TestCallsNeverOverlap(t *testing.T) {
	var inside atomic.Int32
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if inside.Add(1) > 1 || r.Header.Get("Cuaplan-Screen") != "16x9" {
			t.Errorf("%d calls at once, with the header %v", inside.Load(), r.Header)
		}
		time.Sleep(5 * time.Millisecond)
		inside.Add(-1)
		_, _ = w.Write(samplePNG(t))
	})
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if got, err := client.Screenshot(t.Context(), size); err != nil || !bytes.Equal(got, samplePNG(t)) {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
	}
	callers.Wait()
}

func TestCheckPNGFindsAnyDamage(t *testing.T) {
	good := samplePNG(t)
	if err := CheckPNG(good, size); err != nil {
		t.Fatal(err)
	}
	if CheckPNG(good, image.Pt(16, 10)) == nil || CheckPNG(good, image.Pt(15, 9)) == nil {
		t.Error("a size that is one pixel off was accepted")
	}
	if err := CheckPNG(good, image.Pt(9, 16)); !errors.Is(err, ErrWrongSize) ||
		!strings.Contains(err.Error(), "is 16x9, and the contract's screen is 9x16") {
		t.Errorf("the wrong size gave %v", err)
	}
	const signature, header, end = 8, 8 + 25, 12
	damaged := [][]byte{
		slices.Concat(good, good), slices.Concat(good[:header], good[len(good)-end:]), slices.Concat(good[:signature], good[header:]),
	}
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 0x80
		damaged = append(damaged, flipped, good[:i])
	}
	for _, data := range damaged {
		if CheckPNG(data, size) == nil {
			t.Errorf("accepted %x", data)
		}
	}
}

func TestAnErrorDoesNotRepeatTypedText(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		command, _ := io.ReadAll(r.Body)
		http.Error(w, string(command)+" timed out after 120 seconds", http.StatusInternalServerError)
	}))
	defer server.Close()
	err := New(server.URL).Perform(t.Context(), "pyautogui.typewrite('[a] hunter2')")
	if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "timed out") {
		t.Error(err)
	}
}

func TestAnErrorDoesNotRepeatTheX11ProgramsInput(t *testing.T) {
	client, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
		command, _ := io.ReadAll(r.Body)
		http.Error(w, string(command)+" timed out", http.StatusInternalServerError)
	})
	err := client.Perform(t.Context(), "x11.type('hunter2')")
	if err == nil || !strings.Contains(err.Error(), `["python","-c","…],"shell":false} timed out`) {
		t.Error(err)
	}
}

func TestAnAnswerWithNoOutputIsNotAnEmptyListing(t *testing.T) {
	for body, whole := range map[string]bool{
		`{"output":"","returncode":0}`: true, `{"returncode":0}`: false, `{"output":null,"returncode":0}`: false,
	} {
		client, _ := serve(t, answer(200, body))
		if _, err := client.Run(t.Context(), []string{"ls"}); (err == nil) != whole {
			t.Errorf("%s gave %v", body, err)
		}
	}
}

func TestLongTextIsSentInPiecesUntilOneFails(t *testing.T) {
	text := strings.Repeat("aж😀", pieceRunes)
	for _, failing := range []int{0, 2} {
		var pieces []string
		client, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				Command []string `json:"command"`
			}
			_ = json.UnmarshalRead(r.Body, &request)
			calls, _ := X11Calls(request.Command)
			if pieces = append(pieces, calls[0].Text); len(pieces) == failing {
				answer(200, `{"error":"it is stuck\n","returncode":3}`)(w, r)
			} else {
				answer(200, `{"returncode":0}`)(w, r)
			}
		})
		err := client.Perform(t.Context(), "x11.type('"+text+"')")
		if failing == 0 && (err != nil || requests.Load() != 3 || strings.Join(pieces, "") != text) {
			t.Errorf("got %v after %d requests", err, requests.Load())
		}
		if failing > 0 && (requests.Load() != 2 || err.Error() != "the guest could not finish the action ⟦it is stuck⟧") {
			t.Errorf("got %v after %d requests", err, requests.Load())
		}
	}
}
