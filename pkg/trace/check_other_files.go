package trace

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuaplan/cuaplan/internal/record"
)

// checkOtherFiles holds that whatever has not been read as part of the format is a note or a file manager's leaving.
// A stray file is not opened: it may be anything, and it is a finding whatever it holds.
func (c *content) checkOtherFiles(files *folder) {
	for _, name := range slices.Sorted(maps.Keys(files.sizes)) {
		switch _, known := c.digests[name]; {
		case known:
		case isNote(name):
			c.scanFile(files, name, secretsAndImages())
		case isLeaving(name):
			c.scanFile(files, name, secrets())
		case strings.HasPrefix(name, modulesFolder):
			c.modules.onFile(name, 0, codeModule, "no source module manifest lists this file; list it or remove it")
		default:
			c.nonPublic.onFile(name, 0, codeStrayFile, "this file is no part of the format, so nothing vouches for its content; move it out of the bundle")
		}
	}
}

// scanFile gives the content of a file that is not JSON of the format.
func (c *content) scanFile(files *folder, name string, scanner *scanner) ([]byte, bool) {
	data, ok := files.readWhole(name, &c.load)
	if what := cmp.Or(exposureOf([]byte(name)), scanner.find(data), pictureIn(data)); what != "" {
		c.nonPublic.onFile(name, 0, codeNonPublic, "the file or its name holds %s; remove it before the bundle is shared", what)
	}
	return data, ok
}

// pictureIn knows a screenshot under the name of something else. Text may start as a picture does, with BM.
func pictureIn(data []byte) phrase {
	if strings.HasPrefix(http.DetectContentType(data), "image/") && !utf8.Valid(data) {
		return imageData
	}
	return ""
}

func isNote(name string) bool {
	base := path.Base(name)
	return base == record.NoTrainingFile || slices.Contains([]string{"readme", "readme.md", "readme.txt", "readme.rst"}, strings.ToLower(base))
}

func isLeaving(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains([]string{".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}, base) ||
		strings.HasPrefix(base, "._") || strings.HasSuffix(base, ":zone.identifier")
}
