// Package mock serves stand-ins for STS, Bedrock and desktops over loopback HTTP, on their real wire protocols.
//
// Start at Start, and at Scenario for what can be made to happen. Package messages judges what the
// model is sent, and package desktop simulates a slot.
package mock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/mock/messages"
)

const (
	// AnyPort is the address of a free port on the loopback interface.
	AnyPort = "127.0.0.1:0"
	// maxBodyBytes is above every limit of the real services, so that theirs are the ones that a client meets.
	maxBodyBytes = 64 << 20
)

// Server is a running mock.
type Server struct {
	// URL serves STS, Bedrock and one desktop.
	URL string

	scenario Scenario
	http     *http.Server
	tallies  []tally // one for each of the scenario's faults
	cache    messages.Cache
	pictures pictures
	slots    sync.Map // the desktops, by the name in their URL; "" is the one at URL itself
	labelled sync.Map // the numbers of episodes, by their label

	stsCalls, episodes, desktops, requestIDs atomic.Int64
	skipped                                  atomic.Int64 // nanoseconds
}

// Start serves the scenario at address, which must be on the loopback interface. "" is AnyPort.
func Start(address string, scenario Scenario) (*Server, error) {
	listener, err := listen(cmp.Or(address, AnyPort))
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + listener.Addr().String(), scenario: scenario, tallies: make([]tally, len(scenario.faults))}
	s.slots.Store("", newSlot())
	s.http = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it returns when the server is closed
	return s, nil
}

// Close stops the mock and ends the calls in flight.
func (s *Server) Close() { _ = s.http.Close() }

// NewDesktop adds a desktop in its starting state. It is gone after release.
func (s *Server) NewDesktop() (url string, release func()) {
	name := strconv.FormatInt(s.desktops.Add(1), 10)
	s.slots.Store(name, newSlot())
	return s.URL + "/desktops/" + name, func() { s.slots.Delete(name) }
}

// listen refuses other interfaces, because the mock asks no caller who it is.
func listen(address string) (net.Listener, error) {
	bare := strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")
	host, port, err := net.SplitHostPort(bare)
	if err != nil {
		host, port = "", bare
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("%q %w; give a port, or an address such as 127.0.0.1:5000", address, ErrAddress)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("the mock cannot start: %w; choose another port", err)
	}
	return listener, nil
}

// ErrAddress is Start's refusal of an address.
var ErrAddress = errors.New("is not a port on the loopback interface, and the mock listens nowhere else")

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /{$}", s.withRequestID(withBody(s.sts)))
	mux.HandleFunc("POST /model/{model}/invoke", s.withRequestID(withBody(s.invoke)))
	for _, base := range []string{"", "/desktops/{slot}"} {
		mux.HandleFunc("GET "+base+"/platform", s.withSlot(platform))
		mux.HandleFunc("GET "+base+"/screenshot", s.withSlot(s.screenshot))
		mux.HandleFunc("POST "+base+"/execute", s.withSlot(s.execute))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cuaplan-Mock", "1")
		mux.ServeHTTP(w, r)
	})
}

const requestIDHeader = "X-Amzn-Requestid"

func (s *Server) withRequestID(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(requestIDHeader, fmt.Sprintf("mock-%08d", s.requestIDs.Add(1)))
		handle(w, r)
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withBody lends the handler the whole body, in a buffer that later requests use again.
func withBody(handle func(w http.ResponseWriter, r *http.Request, body []byte)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(body)
		body.Reset()
		body.Grow(int(min(r.ContentLength, maxBodyBytes)) + bytes.MinRead)
		if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes)); err != nil {
			http.Error(w, fmt.Sprintf("the request was cut off, or is over %d MiB", maxBodyBytes>>20), http.StatusRequestEntityTooLarge)
			return
		}
		handle(w, r, body.Bytes())
	}
}

func (s *Server) watch(at Place, r *http.Request, body []byte) {
	if s.scenario.Watch != nil {
		labelled, _ := labelsOf(r)
		s.scenario.Watch(Received{At: at, Authorization: signatureOf(r), Labels: labelled, Body: bytes.Clone(body)})
	}
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	send(w, status, "application/json", body)
}
