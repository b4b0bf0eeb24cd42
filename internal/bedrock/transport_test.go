package bedrock

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// lateConn acts out a loaded machine, on which the writer of a request gets to finish only after the answer's headers
// were read. The rest of the answer then waits, for the connection to be closed under it or for its patience to end.
type lateConn struct {
	net.Conn
	patience            time.Duration
	reads, writes       int
	readingRest, closed chan struct{}
	closing             sync.Once
}

func (c *lateConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if c.writes++; c.writes == 2 { // the first was the headers
		select {
		case <-c.readingRest:
		case <-c.closed:
		}
	}
	return n, err
}

func (c *lateConn) Read(p []byte) (int, error) {
	if c.reads++; c.reads == 2 {
		close(c.readingRest)
		select {
		case <-c.closed:
		case <-time.After(c.patience):
		}
	}
	return c.Conn.Read(p)
}

func (c *lateConn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return c.Conn.Close()
}

func loadedMachine(patience time.Duration) *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialLoopback(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &lateConn{
			Conn: conn, patience: patience, readingRest: make(chan struct{}), closed: make(chan struct{}),
		}, nil
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
}

func TestAHealthyAnswerIsNotLostOnALoadedMachine(t *testing.T) {
	padding, briefly := strings.Repeat(" ", 20_000), loadedMachine(100*time.Millisecond)
	settings, _ := serve(t, answer(padding+identityXML(callerARN)))

	settings.HTTPClient = loadedMachine(time.Minute)
	bare := sts.NewFromConfig(settings, func(o *sts.Options) { o.Retryer = aws.NopRetryer{} })
	_, err := bare.GetCallerIdentity(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "closed network") {
		t.Errorf("the SDK alone no longer loses the answer, so this test shows nothing: %v", err)
	}

	settings.HTTPClient = briefly
	if _, err := WhoAmI(t.Context(), settings); err != nil {
		t.Errorf("STS: %v", err)
	}

	settings, _ = serve(t, answer(padding+finished))
	settings.HTTPClient = briefly
	if _, failure := invoke(t.Context(), t, settings, Identity{}); failure != nil {
		t.Errorf("Bedrock: %+v", failure)
	}

	settings, requests := serve(t, answer(padding+roleXML(time.Hour)))
	useSettings(t, roleProfile, "AWS_ENDPOINT_URL", *settings.BaseEndpoint)
	loaded, err := LoadConfig(t.Context(), "us-east-1", config.WithHTTPClient(briefly))
	if err != nil {
		t.Fatal(err)
	}
	if failure := findCredentials(t.Context(), loaded.Credentials); failure != nil || requests.Load() != 1 {
		t.Errorf("assuming a role took %d requests: %+v", requests.Load(), failure)
	}
}
