package trace

import (
	"bytes"
	"path"
	"strings"
	"unicode"
)

// systemFolders are the first parts of the absolute paths on Linux, macOS and common containers.
var systemFolders = map[string]bool{
	"Applications": true, "Library": true, "System": true, "Users": true, "Volumes": true, "bin": true, "boot": true,
	"builds": true, "cygdrive": true, "data": true, "dev": true, "etc": true, "gpfs": true, "home": true, "lib": true, "lib64": true,
	"lustre": true, "media": true, "mnt": true, "nfs": true, "nix": true, "opt": true, "private": true, "proc": true, "root": true,
	"run": true, "sbin": true, "scratch": true, "snap": true, "srv": true, "sys": true, "tmp": true, "usr": true, "var": true,
	"work": true, "workspace": true, "workspaces": true,
}

// pageEndings are the extensions that routes have.
var pageEndings = map[string]bool{".html": true, ".htm": true, ".php": true, ".aspx": true, ".jsp": true}

// holdsLocalPath says whether some word of text is, or ends in, an absolute path of any system.
func holdsLocalPath(text []byte) bool {
	if bytes.IndexByte(text, '/') < 0 && bytes.IndexByte(text, '\\') < 0 {
		return false
	}
	for word := range strings.FieldsFuncSeq(string(text), endsWord) {
		if !isAddress(word) && endsInPath(word) {
			return true
		}
	}
	return false
}

// mayHoldLocalPath knows what is too doubtful to be a finding, and so also too doubtful to repeat.
func mayHoldLocalPath(text string) bool {
	return strings.HasPrefix(text, "/") || strings.Contains(text, "/home/") || strings.Contains(text, "/Users/") || strings.Contains(text, `:\`)
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`(),;<>[]{}|", r) }

// isAddress knows a web address, and a word that says it is a route.
func isAddress(word string) bool {
	label, _, found := strings.Cut(word, ":")
	label = strings.ToLower(label[strings.LastIndexAny(label, "=_.")+1:])
	return found && (label == "http" || label == "https" || label == "route" || label == "url")
}

func endsInPath(word string) bool {
	for at := range len(word) {
		if word[at] != '/' && word[at] != '\\' {
			continue
		}
		before, rest := word[:at], word[at+1:]
		switch {
		case endsInDrive(before) && !strings.HasPrefix(rest, "/"), // C:\Users, C:/Users
			len(before) >= 5 && strings.EqualFold(before[len(before)-5:], "file:") && startsPath(before[:len(before)-5]),
			strings.HasSuffix(before, "~") && startsPath(before[:at-1]):
			return true
		case !startsPath(before):
		case word[at] == '\\':
			if isShare(rest) {
				return true
			}
		case isUnixPath(rest, at == 0):
			return true
		}
	}
	return false
}

// startsPath says whether a path that follows before is absolute, and not the rest of a relative one.
func startsPath(before string) bool {
	return before == "" || strings.ContainsRune(":=@_-", rune(before[len(before)-1]))
}

func endsInDrive(before string) bool {
	n := len(before)
	return n >= 2 && before[n-1] == ':' && isLetter(before[n-2]) && (n == 2 || !isLetter(before[n-3]) && !unicode.IsDigit(rune(before[n-3])))
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// isShare judges what follows the first backslash of \\server\share.
func isShare(rest string) bool {
	server, isDouble := strings.CutPrefix(rest, `\`)
	return isDouble && strings.IndexByte(server, '\\') > 0
}

// isUnixPath tells /home/ann and /results/shot.png from a route such as /settings/profile. It is given what follows the first slash.
func isUnixPath(rest string, wholeWord bool) bool {
	if wholeWord {
		rest = strings.TrimLeft(rest, "/")
	}
	first, below, nested := strings.Cut(rest, "/")
	if systemFolders[first] {
		return nested || first == "tmp" || first == "root" || first == "etc"
	}
	ending := path.Ext(strings.TrimRight(below, "."))
	return wholeWord && first != "api" && len(ending) > 1 && isLetter(ending[1]) && !pageEndings[ending] && !strings.Contains(rest, "?")
}
