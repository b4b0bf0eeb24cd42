package lang

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Address is an input that names a server which one run at a time may use. A plan gives a URL,
// host:port or a port on this machine; a stage gets a URL without a trailing slash.
type Address string

func parseAddress(text string) (Address, error) {
	full := strings.TrimRight(strings.TrimSpace(text), "/")
	if _, err := strconv.Atoi(strings.TrimPrefix(full, ":")); err == nil {
		full = "127.0.0.1:" + strings.TrimPrefix(full, ":")
	}
	schemeless := !strings.Contains(full, "://")
	if schemeless {
		full = "http://" + full
	}
	parsed, err := url.Parse(full)
	if err == nil && parsed.User != nil {
		return "", errors.New("must not hold a user or password, since it goes on record")
	}
	if err == nil && namesServer(parsed, schemeless) && !strings.ContainsAny(full, "?#") {
		return Address(parsed.Scheme + "://" + strings.ToLower(parsed.Host) + parsed.EscapedPath()), nil
	}
	return "", fmt.Errorf("must be a URL such as http://127.0.0.1:5000, host:port or a port, not %q", text)
}

// namesServer says that a URL has a web scheme, a host, and a port unless the plan wrote the scheme.
func namesServer(parsed *url.URL, schemeless bool) bool {
	port, err := strconv.ParseUint(parsed.Port(), 10, 16)
	portIsKnown := err == nil && port > 0 || parsed.Port() == "" && !schemeless
	return (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && portIsKnown
}

// Server is the same for the usual spellings of one address.
func (a Address) Server() string {
	parsed, _ := url.Parse(string(a)) // parseAddress made it
	host := strings.TrimSuffix(parsed.Hostname(), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		host = ip.Unmap().String()
	}
	// A connection to the unspecified address goes to this machine.
	if slices.Contains([]string{"localhost", "::1", "0.0.0.0", "::"}, host) || strings.HasSuffix(host, ".localhost") {
		host = "127.0.0.1"
	}
	port := cmp.Or(strings.TrimLeft(parsed.Port(), "0"), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	return net.JoinHostPort(host, port) + strings.TrimSuffix(path.Clean("/"+parsed.Path), "/")
}
