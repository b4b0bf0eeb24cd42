// Package guest is the client of a slot's guest server, which takes screenshots and runs commands.
//
// It sends each request once, to the given address alone, and believes no answer that it has not checked.
package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cuaplan/cuaplan/internal/action"
	"github.com/cuaplan/cuaplan/internal/plain"
)

const (
	// MaxResponseBytes is above the size of an uncompressed 4K screenshot.
	MaxResponseBytes = 64 << 20
	// CallTimeout outlasts the 120 s after which the guest ends a command, since that answer says more than a timeout.
	CallTimeout = 130 * time.Second
)

// ErrNotSimulated is the simulated desktop's answer to a command that only a real one can run.
var ErrNotSimulated = errors.New("the simulated desktop cannot run this command")

// Without a reused connection net/http has no cause to send a request again, and a bare Transport knows no proxy.
var httpClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, DisableCompression: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client talks to one guest server, one call at a time: overlapping screenshots come back corrupt.
type Client struct {
	// Occupy, if set, is called before each command, and what it gives when the guest is done with that command.
	// That can be after the caller has given up, since a guest cannot be told to stop.
	Occupy func() (ended func())

	baseURL string
	busy    chan struct{}

	avoidsLeak bool
	leaked     atomic.Int32
}

// New is the client of the guest at baseURL, such as "http://127.0.0.1:5000".
func New(baseURL string) *Client {
	return &Client{baseURL: strings.TrimRight(baseURL, "/"), busy: make(chan struct{}, 1)}
}

// call gives the body of a 200 response.
func (c *Client) call(ctx context.Context, method, path string, header http.Header, body []byte) ([]byte, error) {
	select {
	case c.busy <- struct{}{}:
		defer func() { <-c.busy }()
	case <-ctx.Done():
		return nil, noAnswer{unanswered(ctx, path, nil)}
	}
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, noAnswer{fmt.Errorf("the slot's address is wrong: %w", err)}
	}
	request.Header = header
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, noAnswer{unanswered(ctx, path, err)}
	}
	defer response.Body.Close()
	c.noteLeak(path, response)
	data, err := readBody(response)
	switch {
	case err != nil:
		return nil, noAnswer{unanswered(ctx, path, err)}
	case len(data) > MaxResponseBytes:
		return nil, fmt.Errorf("the guest's answer to %s is over the limit of %d MiB", path, MaxResponseBytes>>20)
	case response.StatusCode == http.StatusNotImplemented && response.Header.Get("Cuaplan-Mock") != "":
		return nil, ErrNotSimulated
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the guest answered %s with HTTP %d %s; see the guest server's log",
			path, response.StatusCode, quote(data))
	}
	return data, nil
}

// quotedScript is a script, or the x11 program and its input, within the command that a guest's error repeats.
var quotedScript = regexp.MustCompile(`(?:` + regexp.QuoteMeta(action.Preamble) + `|` + x11Heading + `)(?s:.*\]|.*)`)

// quote shows the start of an answer in a message. It is private, since a guest can repeat what the model typed.
func quote(answer []byte) string {
	return plain.Private(plain.Short(strings.TrimSpace(quotedScript.ReplaceAllString(string(answer), "…]")), 200))
}

// readBody reads one byte past the limit, into a buffer that need not grow if the length is known.
func readBody(response *http.Response) ([]byte, error) {
	var body bytes.Buffer
	body.Grow(int(min(response.ContentLength, MaxResponseBytes)) + bytes.MinRead)
	_, err := body.ReadFrom(io.LimitReader(response.Body, MaxResponseBytes+1))
	return body.Bytes(), err
}

// noAnswer is the error of a call that got no whole answer, good or bad.
type noAnswer struct{ error }

func (e noAnswer) Unwrap() error { return e.error }

func unanswered(ctx context.Context, path string, err error) error {
	switch ctx.Err() {
	case context.DeadlineExceeded:
		return fmt.Errorf("the guest had not answered %s in time; check that the slot is not stuck", path)
	case context.Canceled:
		return fmt.Errorf("the guest had not answered %s when the run was interrupted", path)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, ofNetwork := errors.AsType[*net.OpError](err)
	if !ofNetwork && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		// net/http quotes an answer that it cannot read.
		return fmt.Errorf("the guest did not answer %s in HTTP %s; check that the slot's address is a guest server's",
			path, plain.Private(err.Error()))
	}
	return fmt.Errorf("the guest did not answer %s (%w); check that the slot is up and its guest server is running", path, err)
}
