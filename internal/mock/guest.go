package mock

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/guest"
	"github.com/cuaplan/cuaplan/internal/mock/desktop"
)

// slot is a desktop and the number of each kind of request that it has had.
type slot struct {
	desktop                        *desktop.Desktop
	screenshots, actions, commands atomic.Int64
}

func newSlot() *slot { return &slot{desktop: desktop.New()} }

type execution struct {
	Command []string `json:"command"`
	Shell   bool     `json:"shell"`
}

// executed says "success" whatever the exit status, as the real guest server does.
type executed struct {
	Status   string `json:"status"`
	Output   string `json:"output"`
	Error    string `json:"error"`
	ExitCode int    `json:"returncode"`
}

func (s *Server) withSlot(handle func(w http.ResponseWriter, r *http.Request, body []byte, slot *slot)) http.HandlerFunc {
	return withBody(func(w http.ResponseWriter, r *http.Request, body []byte) {
		if found, ok := s.slots.Load(r.PathValue("slot")); ok {
			handle(w, r, body, found.(*slot))
		} else {
			http.NotFound(w, r)
		}
	})
}

func platform(w http.ResponseWriter, _ *http.Request, _ []byte, _ *slot) {
	send(w, http.StatusOK, "text/plain", []byte("Linux"))
}

func (s *Server) screenshot(w http.ResponseWriter, r *http.Request, body []byte, slot *slot) {
	s.watch(AtScreenshot, r, body)
	screen, err := parseScreen(cmp.Or(r.Header.Get("Cuaplan-Screen"), "1920x1080"))
	if err != nil {
		http.Error(w, "Cuaplan-Screen: "+err.Error(), http.StatusBadRequest)
		return
	}
	number := int(slot.screenshots.Add(1))
	fault := s.faultAt(AtScreenshot, number, subject{})
	if breakGuest(w, r, fault) {
		return
	}
	png, err := s.picture(slot.desktop.Look(screen), number)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	switch fault.kind {
	case wrongSize:
		png = desktop.Sample(screen.Add(image.Pt(0, 1)), 0).PNG()
	case damagedPNG:
		png = bytes.Clone(png)
		png[len(png)/2] ^= 0xff // the header stays valid, as it does when real screenshots overlap
	}
	send(w, http.StatusOK, "image/png", png)
}

func (s *Server) execute(w http.ResponseWriter, r *http.Request, body []byte, slot *slot) {
	var request execution
	if err := json.Unmarshal(body, &request); err != nil || request.Shell {
		request.Command = nil // a line for a shell, which is not simulated
	}
	if slices.Equal(request.Command, guest.KeyboardCommand) {
		// This is neither an action nor a plan's command, so no fault counts it.
		sendJSON(w, http.StatusOK, executed{Status: "success", Output: string(s.scenario.keyboard) + "\n"})
		return
	}
	calls, isAction := desktop.Script(request.Command)
	asksPointer := slices.Equal(request.Command, guest.PointerCommand)
	place, count := AtCommand, &slot.commands
	if isAction || asksPointer {
		place, count = AtAction, &slot.actions
	}
	s.watch(place, r, body)
	fault := s.faultAt(place, int(count.Add(1)), subject{})
	if breakGuest(w, r, fault) {
		return
	}
	var result desktop.Result
	var err error
	switch {
	case fault.kind == scriptFails:
		result = desktop.Result{ExitCode: 1, Stderr: cmp.Or(fault.message, "Can't connect to display \":0\"")}
	case asksPointer:
		pointer := slot.desktop.Pointer()
		result.Stdout = fmt.Sprintln(pointer.X, pointer.Y)
	case isAction:
		slot.desktop.Perform(calls)
	default:
		result, err = slot.desktop.Run(request.Command)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotImplemented)
		return
	}
	sendJSON(w, http.StatusOK, executed{Status: "success", Output: result.Stdout, Error: result.Stderr, ExitCode: result.ExitCode})
}

// breakGuest says whether a fault has dealt with the request.
func breakGuest(w http.ResponseWriter, r *http.Request, f fault) bool {
	if f.kind == internalError {
		sendJSON(w, http.StatusInternalServerError, map[string]string{"status": "error", "message": cmp.Or(f.message, "the guest server failed")})
		return true
	}
	return breakWire(w, r, f)
}
