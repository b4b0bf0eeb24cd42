package trace

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
)

const modulesFolder = "source_modules/"

// module is a source file that the bundle carries a copy of.
type module struct {
	Path    string   `json:"path" trace:"required"`
	SHA256  string   `json:"sha256" trace:"required"`
	Bytes   int      `json:"byte_count" trace:"required"`
	Anchors []string `json:"required_anchors"`
	place
}

// omission is a source file that the bundle leaves out, or has only a stub of.
type omission struct {
	Path string `json:"path"`
	place
}

var moduleTable = &tableKind{subject: "source_module", code: codeModule}

func (m *module) identity() (*tableKind, string) { return moduleTable, m.Path }

// An omission has no id: listing one twice does no harm.
func (*omission) identity() (*tableKind, string) { return moduleTable, "" }

// moduleList is the source module manifest.
type moduleList struct {
	file      string
	modules   Table[*module]
	omissions Table[*omission]
}

func (l *moduleList) source(file string, own *Findings) *source {
	l.file = file
	return &source{
		name: file, code: codeModule, own: own, needs: "modules",
		tables: map[string]rowSink{"modules": &l.modules, "release_substitution_omissions": &l.omissions},
	}
}

// insideBundle gives the plain form of a relative path, and whether it stays inside.
func insideBundle(name string) (string, bool) {
	name = path.Clean(name)
	return name, fs.ValidPath(name) && name != "."
}

// checkModules holds that each listed module is in the bundle as it was listed, and scans the modules and the stubs.
func (c *content) checkModules(ctx context.Context, files *folder, list *moduleList) {
	for _, m := range list.modules.rows {
		name, inside := insideBundle(m.Path)
		switch _, taken := c.digests[name]; {
		case m.Path == "" || ctx.Err() != nil:
		case !inside || !files.has(name):
			c.rejectModule(list, m, "there is no such file inside the bundle")
		case taken:
			c.rejectModule(list, m, "the file is listed twice, or is one of the format's own")
		default:
			if data, ok := c.readModule(files, name); ok && !m.rejected {
				c.compareModule(list, m, data, c.digests[name])
			}
		}
	}
	for _, omitted := range list.omissions.rows {
		name, _ := insideBundle(omitted.Path)
		if _, taken := c.digests[name]; !taken && strings.HasPrefix(name, modulesFolder) && files.has(name) {
			c.readModule(files, name)
		}
	}
}

func (c *content) readModule(files *folder, name string) ([]byte, bool) {
	data, ok := c.scanFile(files, name, secrets())
	c.digests[name] = record.Digest(data)
	return data, ok
}

func (c *content) compareModule(list *moduleList, m *module, data []byte, digest string) {
	switch {
	case bareDigest(m.SHA256) != digest:
		c.rejectModule(list, m, "the file's SHA-256 is %s, not the sha256 listed here", phrase(digest))
	case m.Bytes != len(data):
		c.rejectModule(list, m, "the file has %d bytes, but its byte_count is %d", len(data), m.Bytes)
	case len(m.Anchors) > maxAnchors:
		c.rejectModule(list, m, "it has more than %d required_anchors", maxAnchors)
	default:
		for i, anchor := range m.Anchors {
			if !bytes.Contains(data, []byte(anchor)) {
				c.rejectModule(list, m, "the file lacks entry %d of its required_anchors", i+1)
			}
		}
	}
}

func (c *content) rejectModule(list *moduleList, m *module, format string, args ...any) {
	from := len(c.modules.kept)
	c.modules.onFile(list.file, int(m.line), codeModule, format, args...)
	attribute(c.modules.kept[from:], m)
}
