// Package loopback serves pages to the one user who was given their URL.
//
// Other machines cannot connect. Other users of this machine lack the secret in the URL. Other sites lack it too,
// and one whose name was pointed at this machine is refused for its Host header.
package loopback

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Server listens on a port of 127.0.0.1.
type Server struct {
	// URL holds the secret, which is new for each server.
	URL string

	listener net.Listener
	secret   string
}

// Listen takes the port, or a free one for port 0.
func Listen(port uint16) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, err
	}
	secret := strings.ToLower(rand.Text())
	return &Server{"http://" + listener.Addr().String() + "/" + secret + "/", listener, secret}, nil
}

// Serve answers until ctx is done. The handler sees paths without the secret.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{Handler: s.guard(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Any port will do, since a tunnel may change it.
var ownNames = []string{"127.0.0.1", "localhost", "::1"}

var headers = map[string]string{
	"Cache-Control":                "no-store",
	"Content-Security-Policy":      "frame-ancestors 'none'",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
}

func (s *Server) guard(handler http.Handler) http.Handler {
	handler = http.StripPrefix("/"+s.secret, handler)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !slices.Contains(ownNames, (&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "This server answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(s.secret)) != 1:
			http.Error(w, "Open the whole URL that the command printed.", http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+s.secret+"/", http.StatusFound)
		case path.Clean(r.URL.Path) != strings.TrimSuffix(r.URL.Path, "/"):
			http.NotFound(w, r)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}
