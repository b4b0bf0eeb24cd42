package bedrock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	mockHeader = "Cuaplan-Mock"
	// maxResponseBytes is many times the longest answer that max_tokens allows.
	maxResponseBytes = 8 << 20
)

// exchange is the HTTP client of one call. It notes what the SDK does not tell.
type exchange struct {
	service string
	at      Endpoint
	next    aws.HTTPClient
	// connected says that some of the request may have left this machine.
	connected atomic.Bool

	// The response, as far as it came.
	status int
	header http.Header
	body   []byte
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }}
	// The copy keeps GetBody nil, without which net/http cannot send the body again.
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	// A kept connection that went stale would be a failed call.
	request.Close = true
	response, err := e.next.Do(request)
	if err != nil {
		return nil, err
	}
	received := response.Body
	defer func() { _ = received.Close() }()
	e.status, e.header = response.StatusCode, response.Header
	// The SDK closes the request's body when Do returns. If net/http is not done with that body, it then drops the
	// connection, and any of the answer that is unread. So the answer is read first.
	if e.body, err = io.ReadAll(http.MaxBytesReader(nil, received, maxResponseBytes)); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	return response, nil
}

func (e *exchange) fromMock() bool { return e.header.Get(mockHeader) != "" }

// plainName matches an id or the name of an error, and nothing that could harm a log.
var plainName = regexp.MustCompile(`^[\w.=-]{1,128}$`)

func (e *exchange) requestID() string { return plainName.FindString(e.header.Get("X-Amzn-Requestid")) }

// retryAfter is the wait that the answer asks for, or zero.
func (e *exchange) retryAfter() time.Duration {
	asked := e.header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(asked, 64); err == nil && seconds > 0 {
		const year = 365 * 24 * 60 * 60
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	until, err := http.ParseTime(asked)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which need not agree with this machine's.
	now, err := http.ParseTime(e.header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}

var errTimedOut = errors.New("timed out")

// withOwnTimeout sets a limit that can be told from the end of the stage or the run.
func withOwnTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %v", errTimedOut, limit))
}

// endpointAt describes a resolved address, without any password or query in it.
func endpointAt(address url.URL, overridden bool) Endpoint {
	address.User, address.RawQuery = nil, ""
	endpoint := Endpoint{URL: strings.TrimRight(address.String(), "/"), Kind: AWS}
	if overridden {
		endpoint.Kind = Custom
	}
	return endpoint
}
