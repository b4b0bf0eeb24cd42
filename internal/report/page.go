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
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/plain"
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
}

// writePage writes the page last, so that it never points at a file that is not there.
func writePage(ctx context.Context, report Report, outDir string) error {
	if err := writeTasks(ctx, report, outDir); err != nil {
		return fmt.Errorf("the report in %s is unfinished; remove it before you try again: %w", outDir, err)
	}
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"line": plain.Line, "count": plain.Count, "percent": percent, "percentRange": percentRange, "points": points,
		"trimmed": trimmed, "dollars": dollars, "duration": plain.Duration, "rateAxis": rateAxis,
		"minus": func(value float64) float64 { return -value },
	}).ParseFS(web, "web/*.html")
	if err != nil {
		return err
	}
	script := embedded("dom.js", "marks.js", "pane.js", "viewer.js", "filter.js")
	hash := sha256.Sum256([]byte(script))
	var html bytes.Buffer
	err = layout.Execute(&html, page{
		Report: report, Style: template.CSS(embedded("page.css", "overview.css", "viewer.css")),
		Script: template.JS(script), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]), MockWarning: mockWarning,
	})
	if err != nil {
		return err
	}
	return record.WriteFile(filepath.Join(outDir, PageFile), html.Bytes())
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

func writeTasks(ctx context.Context, report Report, outDir string) error {
	for _, dir := range []string{"", tasksDir, screenshotsDir} {
		if err := record.MakeDir(filepath.Join(outDir, dir)); err != nil {
			return err
		}
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for _, group := range report.Groups {
		for _, row := range group.Rows {
			writers.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return writeTask(row, report.Header, outDir)
			})
		}
	}
	return writers.Wait()
}
