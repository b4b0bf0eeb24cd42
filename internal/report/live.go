package report

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// Live follows the folders of a run, and reads one again only when its journal has changed.
type Live struct {
	options Options

	mu     sync.Mutex
	latest *snapshot
}

// snapshot is the page and all that it loads, as of one reading of the folders. It never changes.
type snapshot struct {
	folders []runs.Peeked
	report  Report
	version string
	page    []byte
	index   []byte
	jobs    map[string]*Job
	// episodes gives the shard of each episode, by the address of its folder.
	episodes map[string]*Shard
}

// Follow reads the shards of one run, which may be going.
func Follow(runDirs []string, options Options) (*Live, error) {
	folders := make([]runs.Peeked, len(runDirs))
	for i, dir := range runDirs {
		if !runs.IsRun(dir) {
			return nil, wrongCall("%s is not a run folder; name the folder that holds %s, or one for each shard",
				dir, runlog.CopyFile)
		}
		var err error
		if folders[i], err = peek(dir); err != nil {
			return nil, err
		}
	}
	first, err := snapshotOf(folders, options)
	return &Live{options: options, latest: first}, err
}

func peek(dir string) (runs.Peeked, error) {
	folder, err := runs.Peek(dir)
	if err != nil {
		return folder, fmt.Errorf("%s: %w", dir, err)
	}
	return folder, nil
}

// current gives the last good snapshot even with an error.
func (l *Live) current() (*snapshot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	folders, changed := slices.Clone(l.latest.folders), false
	for i, folder := range folders {
		if !folder.IsStale() {
			continue
		}
		var err error
		if folders[i], err = peek(folder.Dir); err != nil {
			return l.latest, err
		}
		changed = true
	}
	if changed {
		next, err := snapshotOf(folders, l.options)
		if err != nil {
			return l.latest, err
		}
		l.latest = next
	}
	return l.latest, nil
}

// last gives the snapshot that was last read.
func (l *Live) last() *snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest
}

func snapshotOf(folders []runs.Peeked, options Options) (*snapshot, error) {
	opened := make([]*runs.Folder, len(folders))
	for i, folder := range folders {
		opened[i] = folder.Folder
	}
	report, err := Provisional(opened, options)
	if err != nil {
		return nil, err
	}
	s := &snapshot{folders: folders, report: report, version: rand.Text(), episodes: map[string]*Shard{}}
	if s.page, err = render(report, &served{s.version, s.state()}); err != nil {
		return nil, err
	}
	for _, job := range report.Jobs {
		for _, label := range job.labels() {
			if label.Stage != "" {
				s.episodes[servedName(job.shard, label.episode.Dir)] = job.shard
			}
		}
	}
	var all index
	all, s.jobs = report.index()
	s.index, err = asScript(all)
	return s, err
}

// served is what a page says of itself when it comes from a server.
type served struct {
	// Version changes when the page does.
	Version string
	State   string
}

func (s *snapshot) state() string {
	isGoing := func(folder runs.Peeked) bool { return folder.Status == runlog.Running }
	isUnsealed := func(folder runs.Peeked) bool { return !folder.Ended }
	switch {
	case slices.ContainsFunc(s.folders, isGoing):
		return "The run is going, and these figures will change. Short jobs end first."
	case slices.ContainsFunc(s.folders, isUnsealed):
		return "The run has not ended: it was cut off, or is going on another machine."
	}
	return "The run has ended. This page does not check its seal, so take figures to quote from cuaplan report."
}
