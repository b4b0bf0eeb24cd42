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
	Path   string `json:"path" trace:"required"`
	SHA256 string `json:"sha256" trace:"required"`
	Bytes  int    `json:"byte_count" trace:"required"`
	// A module is a copy, so whichever other digests are given are the same.
	SourceSHA256 string   `json:"source_sha256"`
	TargetSHA256 string   `json:"target_sha256"`
	Matches      bool     `json:"sha256_match" trace:"true"`
	Anchors      []string `json:"required_anchors"`
	place
}

// omission is a source file that the bundle leaves out, or has only a stub of.
type omission struct {
	Path string `json:"path"`
	place
}

var moduleTable = &tableKind{subject: "source_module", code: codeModule}

func (m *module) identity() (*tableKind, string) { return moduleTable, m.Path }

// An omission has no id, so that listing one twice is no finding.
func (*omission) identity() (*tableKind, string) { return moduleTable, "" }

// moduleList is the source module manifest.
type moduleList struct {
	file      string
	modules   Table[*module]
	omissions Table[*omission]
}

func (l *moduleList) source(file string, findings *Findings) *source {
	l.file = file
	return &source{
		name: file, code: codeModule, findings: findings, requiredList: "modules",
		tables: map[string]rowSink{"modules": &l.modules, "release_substitution_omissions": &l.omissions},
	}
}

// insideBundle gives the shortest form of a relative path, and whether it stays inside the bundle.
func insideBundle(name string) (string, bool) {
	name = path.Clean(name)
	return name, fs.ValidPath(name) && name != "."
}

// checkModules requires that each listed module is in the bundle as it was listed. It scans modules and stubs.
func (c *content) checkModules(ctx context.Context, files *folder, list *moduleList) {
	var searched int64
	for _, m := range list.modules.rows {
		name, inside := insideBundle(m.Path)
		searched += files.sizes[name] * int64(len(m.Anchors))
		switch _, alreadyRead := c.digests[name]; {
		case m.Path == "" || ctx.Err() != nil:
		case !inside || !files.has(name):
			c.rejectModule(list, m, "there is no such file inside the bundle")
		case alreadyRead:
			c.rejectModule(list, m, "the file is listed twice, or is one of the format's own")
		case searched > maxSearchBytes:
			c.load.onFile(list.file, int(m.line), codeLimit,
				"the modules' sizes times their required_anchors come to more than 4 GiB; list fewer anchors")
			return
		default:
			if data, ok := c.readModule(files, name); ok && !m.rejected {
				c.compareModule(list, m, data, c.digests[name])
			}
		}
	}
	for _, omitted := range list.omissions.rows {
		c.checkOmission(files, list, omitted)
	}
}

// checkOmission requires that what is listed as omitted is not there, or is too small to be more than a stub.
func (c *content) checkOmission(files *folder, list *moduleList, omitted *omission) {
	name, inside := insideBundle(omitted.Path)
	_, listed := list.modules.find(omitted.Path)
	switch _, alreadyRead := c.digests[name]; {
	case omitted.Path == "":
	case !inside:
		c.modules.onFile(list.file, int(omitted.line), codeModule,
			"the path of an omitted module is inside the bundle, and %s is not", omitted.Path)
	case listed:
		c.modules.onFile(list.file, int(omitted.line), codeModule, "%s is listed both as a module and as omitted", name)
	case !alreadyRead && strings.HasPrefix(name, modulesFolder) && files.has(name):
		if data, _ := c.readModule(files, name); len(data) > maxStubBytes {
			c.modules.onFile(name, 0, codeModule, "it is listed as omitted, but has %d bytes, "+
				"and a stub has at most %d; list it as a module or remove it", len(data), maxStubBytes)
		}
	}
}

func (c *content) readModule(files *folder, name string) ([]byte, bool) {
	data, ok := c.scanFile(files, name, secrets())
	c.digests[name] = record.Digest(data)
	return data, ok
}

func (c *content) compareModule(list *moduleList, m *module, data []byte, digest string) {
	for _, listed := range []struct {
		field  phrase
		digest string
	}{{"sha256", m.SHA256}, {"source_sha256", m.SourceSHA256}, {"target_sha256", m.TargetSHA256}} {
		if listed.digest == "" || bareDigest(listed.digest) == digest {
			continue
		}
		if endings := lineEndingsFor(data, bareDigest(listed.digest)); endings != "" {
			c.rejectModule(list, m, "the file's line endings were changed: it has the %s listed here only with %s; "+
				"restore them, and mark the folder -text in .gitattributes if Git changed them", listed.field, endings)
		} else {
			c.rejectModule(list, m, "the file's SHA-256 is %s, not the %s listed here", phrase(digest), listed.field)
		}
		return
	}
	if m.Bytes != len(data) {
		c.rejectModule(list, m, "the file has %d bytes, but its byte_count is %d", len(data), m.Bytes)
	}
	for i, anchor := range m.Anchors {
		if !bytes.Contains(data, []byte(anchor)) {
			c.rejectModule(list, m, "the file lacks entry %d of its required_anchors", i+1)
		}
	}
}

// lineEndingsFor names the line endings with which data would have this digest, or gives "" if there are none.
func lineEndingsFor(data []byte, digest string) phrase {
	crlf := []byte("\r\n")
	withLF := bytes.ReplaceAll(bytes.ReplaceAll(data, crlf, newline), []byte("\r"), newline)
	switch digest {
	case record.Digest(withLF):
		return "LF"
	case record.Digest(bytes.ReplaceAll(withLF, newline, crlf)):
		return "CRLF"
	}
	return ""
}

func (c *content) rejectModule(list *moduleList, m *module, format string, args ...any) {
	from := len(c.modules.kept)
	c.modules.onFile(list.file, int(m.line), codeModule, format, args...)
	setSubject(c.modules.kept[from:], m)
}
