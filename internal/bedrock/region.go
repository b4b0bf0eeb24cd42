package bedrock

import "fmt"

// NoteRegion says if the region that is called is not the user's configured one, once for each caller and region.
func (c *Client) NoteRegion(say func(format string, args ...any)) {
	if note := c.otherRegion(); note != "" {
		if _, said := c.signIn.notedRegions.LoadOrStore(c.sdk.Options().Region, true); !said {
			say("%s", note)
		}
	}
}

// otherRegion is empty unless the user's AWS settings name a region other than the contract's.
func (c *Client) otherRegion() string {
	called, configured := c.sdk.Options().Region, settingsOf(c.signIn.config).region
	if configured == "" || configured == called {
		return ""
	}
	return fmt.Sprintf("calls go to the contract's region, %s, and not to %s, which your AWS settings name; "+
		"freeze's region changes that", called, quote(configured))
}
