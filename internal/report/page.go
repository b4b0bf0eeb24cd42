package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/record"
)

//go:embed web
var web embed.FS

// page is what the templates in web/ read.
type page struct {
	Report
	Style  template.CSS
	Script template.JS
	// ScriptHash lets the page's policy allow its own inline script and no other.
	ScriptHash  string
	MockWarning string
	// Served is nil for a page that is saved.
	Served *served
}

// scripts share one scope. Each may use at once what those before it declare.
var scripts = []string{
	"dom.js", "morph.js", "load.js", "address.js", "marks.js", "pane.js", "step.js", "steplist.js", "viewer.js",
	"filter.js", "live.js",
}

// writePage writes the page last, so that it never points at a file that is not there.
func writePage(ctx context.Context, report Report, outDir string) error {
	if err := writeJobs(ctx, report, outDir); err != nil {
		return fmt.Errorf("the report in %s is unfinished; remove it before you try again: %w", outDir, err)
	}
	html, err := render(report, nil)
	if err != nil {
		return err
	}
	return record.WriteFile(filepath.Join(outDir, PageFile), html)
}

func render(report Report, served *served) ([]byte, error) {
	layout, err := template.New("page.html").Funcs(templateFuncs).ParseFS(web, "web/*.html")
	if err != nil {
		return nil, err
	}
	script := embedded(scripts...)
	hash := sha256.Sum256([]byte(script))
	var html bytes.Buffer
	err = layout.Execute(&html, page{
		Report: report, Style: template.CSS(embedded("page.css", "overview.css", "grid.css", "viewer.css", "live.css")),
		Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]), MockWarning: mockWarning,
		Served: served,
	})
	return html.Bytes(), err
}

func embedded(names ...string) string {
	var joined []byte
	for _, name := range names {
		data, _ := web.ReadFile("web/" + name) // they are part of the binary
		joined = append(joined, data...)
	}
	// A browser hashes a script with LF line ends, however it was checked out.
	return string(bytes.ReplaceAll(joined, []byte("\r"), nil))
}
