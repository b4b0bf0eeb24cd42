package trace

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
)

// systemFolders are the first parts of the absolute paths on Linux, macOS, Android, clusters and common containers.
var systemFolders = strings.Fields(`
	Applications Library System Users Volumes Windows afs bin boot builds cygdrive data dev etc github gpfs home
	lib lib64 lustre media mnt nfs nix opt private proc root run sbin scratch sdcard snap srv storage sys tmp usr
	vagrant var work workspace workspaces`)

// pageEndings are the extensions that routes have.
var pageEndings = map[string]bool{".html": true, ".htm": true, ".php": true, ".aspx": true, ".jsp": true}

// containsLocalPath says whether some word of text is, or ends in, an absolute path of any system.
func containsLocalPath(text []byte) bool {
	hasSlash := bytes.IndexByte(text, '/') >= 0 || bytes.IndexByte(text, '\\') >= 0
	return hasSlash && containsPath(string(text), isUnixPath)
}

// mayContainLocalPath also takes text such as /ann/thesis, which may be a route.
// That is too doubtful for a finding, but a record does not repeat it.
func mayContainLocalPath(text string) bool {
	if !strings.ContainsAny(text, `/\`) {
		return false
	}
	namesHome := strings.Contains(text, "/home/") || strings.Contains(text, "/Users/")
	return namesHome || strings.Contains(text, `:\`) || containsPath(text, func(string, bool) bool { return true })
}

// unixPathTest says whether what follows a leading slash is a path, and not a route.
type unixPathTest func(rest string, wholeWord bool) bool

func containsPath(text string, isPath unixPathTest) bool {
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if endsInPath(word, isPath) {
			return true
		}
	}
	return false
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`(),;<>[]{}|", r) }

// isAddress knows a web address, and a word that says it is a route.
func isAddress(word string) bool {
	label, _, found := strings.Cut(word, ":")
	label = strings.ToLower(label[strings.LastIndexAny(label, "=_.")+1:])
	return found && (label == "http" || label == "https" || label == "route" || label == "url")
}

func endsInPath(word string, isPath unixPathTest) bool {
	address := isAddress(word)
	for at := range len(word) {
		if word[at] != '/' && word[at] != '\\' {
			continue
		}
		before, rest := word[:at], word[at+1:]
		switch {
		case endsInDrive(before) && !strings.HasPrefix(rest, "/"), // C:\Users, C:/Users
			endsInFileScheme(before),
			!address && endsInHome(before):
			return true
		case !startsPath(before):
		case word[at] == '\\':
			if isShare(rest) {
				return true
			}
		case !address && isPath(rest, at == 0):
			return true
		}
	}
	return false
}

// startsPath says whether a path that follows before is absolute, and not the rest of a relative one.
func startsPath(before string) bool {
	return before == "" || strings.ContainsRune(":=@_-", rune(before[len(before)-1]))
}

func endsInFileScheme(before string) bool {
	start := len(before) - len("file:")
	return start >= 0 && strings.EqualFold(before[start:], "file:") && startsPath(before[:start])
}

// endsInDrive knows C:, and not the last letter of a longer label such as ratio:.
func endsInDrive(before string) bool {
	n := len(before)
	if n < 2 || before[n-1] != ':' || !isLetter(before[n-2]) {
		return false
	}
	return n == 2 || !isLetter(before[n-3]) && !unicode.IsDigit(rune(before[n-3]))
}

// endsInHome knows ~ and ~ann, and not the ~5 of ~5/s.
func endsInHome(before string) bool {
	start, found := strings.CutSuffix(strings.TrimRightFunc(before, unicode.IsLetter), "~")
	return found && startsPath(start)
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// isShare judges what follows the first backslash of \\server\share.
func isShare(rest string) bool {
	server, isDouble := strings.CutPrefix(rest, `\`)
	return isDouble && strings.IndexByte(server, '\\') > 0
}

// isUnixPath tells /home/ann and /results/shot.png from a route such as /settings/profile.
// It is given what follows the first slash.
func isUnixPath(rest string, wholeWord bool) bool {
	if wholeWord {
		rest = strings.TrimLeft(rest, "./")
	}
	first, below, nested := strings.Cut(rest, "/")
	if slices.Contains(systemFolders, first) {
		return nested || first == "tmp" || first == "root" || first == "etc"
	}
	looksLikeRoute := first == "api" || strings.ContainsAny(rest, "?@")
	hasHiddenFolder := strings.Contains(rest, "/.")
	return wholeWord && !looksLikeRoute && (namesFile(below) || hasHiddenFolder)
}

func namesFile(name string) bool {
	ending := path.Ext(strings.TrimRight(name, "."))
	return len(ending) > 1 && isLetter(ending[1]) && !pageEndings[ending]
}
