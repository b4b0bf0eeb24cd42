package trace

import (
	"regexp"
	"slices"
	"sync"
)

// nonPublicNames may not be the name of a field, whatever its value.
var nonPublicNames = newWordSet(`raw_screenshot_body screenshot_pixels credential_value password secret_value
	live_account_identifier real_target_url provider_payload hidden_screen_state payment_token`)

const (
	imageData  phrase = "image data"
	accessKey  phrase = "an access key"
	privateKey phrase = "a private key"
	sentinel   phrase = "a sentinel marker"
	localPath  phrase = "an absolute local path"
)

// signature is text that starts with prefix and goes on as the pattern rest says.
type signature struct {
	what         phrase
	prefix, rest string
}

// contextBytes is how much of what stands before a prefix its pattern sees.
const contextBytes = 2

func (s signature) compile() *regexp.Regexp {
	before := ""
	if s.prefix == "sk-" { // which also ends words, as in task-ant-colony
		before = `(?:^|[^a-z]|\\[nrt])`
	}
	return regexp.MustCompile(before + regexp.QuoteMeta(s.prefix) + "(?:" + s.rest + ")")
}

var secretSignatures = []signature{
	{accessKey, "AKIA", `[A-Z0-9]{16}`},
	{accessKey, "ASIA", `[A-Z0-9]{16}`},
	{accessKey, "ABSK", `[A-Za-z0-9+/]{40}`},
	{accessKey, "bedrock-api-key-", `[A-Za-z0-9+/]{40}`},
	{accessKey, "sk-", `(ant|proj)-[\w-]{20}|[A-Za-z0-9]{48}`},
	{accessKey, "AIza", `[\w-]{35}`},
	{accessKey, "ghp_", `[A-Za-z0-9]{30}`},
	{accessKey, "gho_", `[A-Za-z0-9]{30}`},
	{accessKey, "ghs_", `[A-Za-z0-9]{30}`},
	{accessKey, "github_pat_", `\w{30}`},
	{accessKey, "xox", `[abprs]-[\w-]{20}`},
	{privateKey, "BEGIN ", `[A-Z0-9 ]*PRIVATE KEY`},
	{privateKey, "PuTTY-User-", `Key-File`},
	{sentinel, "SYNTHETIC_", `(\w*_)?SENTINEL`},
}

var imageSignatures = []signature{
	{imageData, "data:", `(?i)image/`},
	{imageData, "DATA:", `(?i)image/`},
	{imageData, "<svg", `[\s>]`},
	{imageData, "PNG\r\n\x1a", ``},
	// The headers of PNG, JPEG, GIF, WebP, BMP, TIFF (both byte orders), AVIF or HEIC, and SVG, in base64.
	{imageData, "iVBORw0KGg", ``},
	{imageData, "/9j/", `[\w+/-]{4}`},
	{imageData, "_9j_", `[2-7][A-Za-z0-9]{3}`},
	{imageData, "R0lGOD", `[dl]`},
	{imageData, "UklGR", `[\w+/-]{6}XRUJQ`},
	{imageData, "ADYAAAAoAAAA", ``},
	{imageData, "SUkqA", `[A-Za-z0-9+/]{16}`},
	{imageData, "TU0AK", `[A-Za-z0-9+/]{16}`},
	{imageData, "Z0eXB", `hdmlm|oZWlj`},
	{imageData, "PHN2Zy", `[A-Za-z0-9+/]{16}`},
	// PNG and JPEG in hex.
	{imageData, "89504", `(?i)e470d0a1a0a`},
	{imageData, "ffd8ff", `[0-9a-f]{130}`},
}

var (
	secrets          = sync.OnceValue(func() *scanner { return newScanner(secretSignatures) })
	secretsAndImages = sync.OnceValue(func() *scanner {
		return newScanner(slices.Concat(secretSignatures, imageSignatures))
	})
)

// nonPublicIn says which non-public state a name or a value holds, or "" if none.
func nonPublicIn(text []byte) phrase {
	if what := secretsAndImages().find(text); what != "" {
		return what
	}
	if containsLocalPath(text) {
		return localPath
	}
	return ""
}
