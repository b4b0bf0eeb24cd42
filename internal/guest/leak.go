package guest

import (
	"context"
	_ "embed"
	"encoding/base64"
	"net/http"
	"strings"
)

// OSWorld's server leaks an X connection with each screenshot, and a display has room for 256, its programs' included.
const leakedConnectionsAllowed = 150

//go:embed screenshot.py
var screenshotProgram string

// AvoidLeak makes a client that has taken many screenshots from OSWorld's server take the rest with a program,
// whose connections end with it.
func (c *Client) AvoidLeak() { c.avoidsLeak = true }

// noteLeak knows OSWorld's server by its web framework, since nothing else in its answers names it.
func (c *Client) noteLeak(path string, response *http.Response) {
	if path == "/screenshot" && strings.HasPrefix(response.Header.Get("Server"), "Werkzeug") {
		c.leaked.Add(1)
	}
}

// screenshotByProgram gives nil if the server is to be asked: it has room, or the program failed, as without X11.
func (c *Client) screenshotByProgram(ctx context.Context) []byte {
	if !c.avoidsLeak || c.leaked.Load() < leakedConnectionsAllowed {
		return nil
	}
	result, err := c.Run(ctx, []string{"python", "-c", screenshotProgram})
	if err != nil || result.ExitCode != 0 {
		return nil
	}
	png, err := base64.StdEncoding.DecodeString(LastLine(result.Stdout))
	if err != nil || len(png) == 0 {
		return nil
	}
	return png
}
