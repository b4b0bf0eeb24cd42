package stages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/pkg/plan"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// maxNotes is how many findings of one stage become annotations. The record has more.
const maxNotes = 50

// Bundle is the handle of a trace bundle.
type Bundle struct {
	dir string
	// open marks, before the run, the bundle of an episode whose environment is open.
	open bool
	// loaded is the reading that the checks share.
	loaded  *trace.Bundle
	loading sync.Mutex
}

func newBundle(dir string) *Bundle { return &Bundle{dir: dir} }

func plannedBundle(open bool) *Bundle { return &Bundle{open: open} }

// HandleName implements plan.Handle.
func (*Bundle) HandleName() string { return "bundle" }

// Path gives the bundle's folder.
func (b *Bundle) Path() string { return b.dir }

// Open implements plan.Stored. It reads nothing: a malformed bundle is a finding, not a mistake in the plan.
func (b *Bundle) Open(dir string) error {
	b.dir = dir
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file; name the folder that holds %s", dir, trace.ManifestFile)
	}
	return err
}

// MarshalJSON gives a command the bundle's path.
func (b *Bundle) MarshalJSON() ([]byte, error) { return json.Marshal(b.dir) }

// load reads the bundle unless it has been read. Only a reading that is kept is used again: one for a record alone
// is not, since a checker may yet add to the bundle, and a run may have thousands.
func (b *Bundle) load(ctx context.Context, keep bool) (*trace.Bundle, error) {
	b.loading.Lock()
	defer b.loading.Unlock()
	if b.loaded != nil {
		return b.loaded, nil
	}
	loaded, err := trace.Load(ctx, b.dir)
	if keep {
		b.loaded = loaded
	}
	return loaded, err
}

func (b *Bundle) refuseOpen(review *plan.Review) {
	if b.open {
		review.Problem("bundle", "the bundle of an episode in an `open` environment cannot pass the validator; "+
			"remove this stage, or freeze `environment: synthetic` "+
			"if the desktop has no live account and no outside network")
	}
}

// Report ends a check of the bundle or its rows. It returns nil if there are no findings. Otherwise it annotates
// them, and returns an error that fails the stage and carries them to bundle-validate.
func (b *Bundle) Report(call *plan.Call, findings *trace.Findings) error {
	if findings.Count() == 0 {
		return nil
	}
	return findingsError{b.fail(call, findings.List(), findings.Count()), b.dir, findings}
}

// findingsError is the failure of a check, with all that it found.
type findingsError struct {
	error
	bundleDir string
	findings  *trace.Findings
}

func (e findingsError) Unwrap() error { return e.error }

// findingsIn gives the findings on b that a stage's error carries, or nil. A check of several bundles joins its errors.
func (b *Bundle) findingsIn(err error) *trace.Findings {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			if findings := b.findingsIn(part); findings != nil {
				return findings
			}
		}
	} else if reported, ok := errors.AsType[findingsError](err); ok && reported.bundleDir == b.dir {
		return reported.findings
	}
	return nil
}

func (b *Bundle) fail(call *plan.Call, findings []trace.Finding, count int) error {
	for _, note := range Notes(b.dir, findings) {
		call.Note(note)
	}
	first := findings[0]
	if count == 1 {
		return plan.Fail("%s: %s", first.Place(), first.Text())
	}
	return plan.Fail("%s; the first is at %s: %s", plain.Count(count, "finding"), first.Place(), first.Text())
}

// Notes gives the annotations for the findings of the bundle in dir: the causes, without their consequences.
func Notes(dir string, findings []trace.Finding) []plan.Note {
	var notes []plan.Note
	for _, finding := range findings {
		if !finding.Consequence && len(notes) < maxNotes {
			notes = append(notes, plan.Note{File: filepath.Join(dir, finding.File), Line: finding.Line,
				Title: finding.Code, Message: finding.Statement()})
		}
	}
	return notes
}
