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

var (
	readmeNames      = []string{"readme", "readme.md", "readme.txt", "readme.rst"}
	fileManagerNames = []string{
		".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory",
	}
)

// checkOtherFiles requires that whatever has not been read as part of the format is a README, the
// NO_TRAINING_USE label or a file that a file manager made.
// A stray file is not opened: it may be anything, and it is a finding whatever it holds.
func (c *content) checkOtherFiles(files *folder) {
	for _, name := range slices.Sorted(maps.Keys(files.sizes)) {
		switch _, known := c.digests[name]; {
		case known:
		case isReadmeOrLabel(name):
			c.scanFile(files, name, secretsAndImages())
		case isFileManagerFile(name):
			c.scanFile(files, name, secrets())
		case strings.HasPrefix(name, modulesFolder):
			c.modules.onFile(name, 0, codeModule, "no source module manifest lists this file; list it or remove it")
		default:
			c.nonPublic.onFile(name, 0, codeStrayFile,
				"this file is no part of the format, so nothing vouches for its content; move it out of the bundle")
		}
	}
}

// scanFile reads a file that is not JSON of the format, scans it for non-public state and gives its content.
func (c *content) scanFile(files *folder, name string, scanner *scanner) ([]byte, bool) {
	data, ok := files.readWhole(name, &c.load)
	if what := cmp.Or(nonPublicIn([]byte(name)), scanner.find(data), pictureIn(data)); what != "" {
		c.nonPublic.onFile(name, 0, codeNonPublic,
			"the file or its name holds %s; remove it before the bundle is shared", what)
	}
	return data, ok
}

// pictureIn finds a picture whatever its file is named. Valid UTF-8 is none, though it may start with BM as a BMP does.
func pictureIn(data []byte) phrase {
	if strings.HasPrefix(http.DetectContentType(data), "image/") && !utf8.Valid(data) {
		return imageData
	}
	return ""
}

func isReadmeOrLabel(name string) bool {
	base := path.Base(name)
	return base == record.NoTrainingFile || slices.Contains(readmeNames, strings.ToLower(base))
}

// isFileManagerFile knows the files that macOS, Windows and KDE add to a folder unasked.
func isFileManagerFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	isSidecar := strings.HasPrefix(base, "._") || strings.HasSuffix(base, ":zone.identifier")
	return isSidecar || slices.Contains(fileManagerNames, base)
}
