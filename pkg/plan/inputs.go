package plan

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cuaplan/cuaplan/internal/source"
	"github.com/cuaplan/cuaplan/pkg/plan/internal/formula"
)

// Path is an input that names a file or folder which exists. A stage gets it absolute.
type Path string

// Program is an input that is a host command: a program which exists, and its arguments.
type Program []string

// errNotInstalled is a lack of this machine rather than a mistake of the plan.
var errNotInstalled = errors.New("install it, or give its path")

// findProgram looks for name as a command started in dir would.
func findProgram(dir, name string) error {
	if !strings.Contains(name, "/") {
		if _, err := exec.LookPath(name); err == nil {
			return nil
		} else if strings.Contains(name, " ") {
			return fmt.Errorf("there is no program %q; a command meets no shell, so give each argument as an item of its own", name)
		} else if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("there is no program %q on the PATH; write ./%s for the one in the plan's folder", name, name)
		}
		return fmt.Errorf("there is no program %q on the PATH; %w", name, errNotInstalled)
	}
	path := absolute(dir, name)
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no program %q; its path is relative to the plan's folder", name)
	} else if _, err := exec.LookPath(path); err != nil {
		return fmt.Errorf("%q is not an executable file; run chmod +x on it, or put its interpreter first", name)
	}
	return nil
}

// findProgram reports a program that is missing. One that is only not installed is set aside, since a dry run starts none.
func (p *Plan) findProgram(name string, at source.Pos, to *mistakes) {
	if _, found := p.programs.Load(name); found {
		return
	}
	switch err := findProgram(p.dir, name); {
	case err == nil:
		p.programs.Store(name, nil)
	case errors.Is(err, errNotInstalled):
		p.uninstalled.LoadOrStore(at, err.Error())
	default:
		to.report(at, "%s", err)
	}
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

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
	if err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && !strings.ContainsAny(full, "?#") {
		if port, err := strconv.ParseUint(parsed.Port(), 10, 16); err == nil && port > 0 || parsed.Port() == "" && !schemeless {
			return Address(parsed.Scheme + "://" + strings.ToLower(parsed.Host) + parsed.EscapedPath()), nil
		}
	}
	return "", fmt.Errorf("must be a URL such as http://127.0.0.1:5000, host:port or a port, not %q", text)
}

// Server is the same for the usual spellings of one address.
func (a Address) Server() string {
	parsed, _ := url.Parse(string(a)) // parseAddress made it
	host, port := parsed.Hostname(), parsed.Port()
	if host == "localhost" || host == "::1" {
		host = "127.0.0.1"
	}
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[parsed.Scheme]
	}
	return net.JoinHostPort(host, port) + parsed.Path
}

// Value is an input that takes anything.
type Value struct {
	data  any
	given bool
}

// Given says whether the plan gave the input.
func (v Value) Given() bool { return v.given }

// Handle returns the value if it is a handle, or nil.
func (v Value) Handle() Handle {
	if opaque, ok := v.data.(formula.Opaque); ok {
		return opaque.Handle()
	}
	return nil
}

// JSON encodes the value. A handle appears as it encodes itself.
func (v Value) JSON() ([]byte, error) { return encodeValue(v.data) }

var durationsAsText = json.WithMarshalers(json.MarshalToFunc(func(encoder *jsontext.Encoder, d time.Duration) error {
	return encoder.WriteToken(jsontext.String(d.String()))
}))

func encodeValue(value any) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), durationsAsText)
}

// Declared is an input with which a plan adds outputs to a stage: their names and param types.
type Declared struct {
	types map[string]reflect.Type
	dir   string
}

// Extra is the field of a stage's outputs that holds the Declared ones.
type Extra map[string]any

// Given says whether the plan declared any output.
func (d Declared) Given() bool { return len(d.types) > 0 }

// Read takes the declared outputs from a JSON object, which may hold others too.
func (d Declared) Read(data []byte) (Extra, error) {
	if !d.Given() {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(d.types))
	decoded, err := formula.DecodeJSON(data)
	object, isObject := decoded.(map[string]any)
	if err != nil {
		return nil, fmt.Errorf("the output must be one JSON object with %s, but %w", strings.Join(names, ", "), err)
	} else if !isObject {
		return nil, fmt.Errorf("the output must be one JSON object with %s, but is %s", strings.Join(names, ", "), formula.Describe(decoded))
	}
	extra := Extra{}
	for _, name := range names {
		if object[name] == nil {
			return nil, fmt.Errorf("the output has no %q, which the plan declares", name)
		}
		value, problems := convert(d.dir, name, d.types[name], source.Computed(object[name], source.Pos{}))
		if len(problems) > 0 {
			return nil, fmt.Errorf("in the output, %s", problems[0].Message)
		}
		extra[name] = value
	}
	return extra, nil
}
