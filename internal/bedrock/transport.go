package bedrock

import (
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	mockHeader = "Cuaplan-Mock"
	// maxResponseBytes is many times the longest answer that max_tokens allows.
	maxResponseBytes = 8 << 20
)

// exchange is the HTTP client of one call. It notes what the SDK does not tell.
type exchange struct {
	next aws.HTTPClient
	// connected says that some of the request may have left this machine.
	connected atomic.Bool
	mock      bool
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }}
	// The copy keeps GetBody nil, without which net/http cannot send the body again.
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))
	// With no retry, a kept connection that went stale would be a failed call.
	request.Close = true
	response, err := e.next.Do(request)
	if err == nil {
		e.mock = response.Header.Get(mockHeader) != ""
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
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
