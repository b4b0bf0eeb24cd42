package report

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/internal/runs"
)

// slot is the attempt that a desktop is busy with, or was last.
type slot struct {
	Name    string `json:"name"`
	Task    string `json:"task"`
	Arm     string `json:"arm"`
	Address string `json:"address"`
	// Stage is the one that is running, if any.
	Stage      string `json:"stage"`
	Steps      int    `json:"steps"`
	Screenshot string `json:"screenshot"`
	// QuietSeconds is the time since the episode's last entry.
	QuietSeconds float64 `json:"quiet_seconds"`

	shard int
}

// slots lists the desktops of the shards that have not ended.
func (s *snapshot) slots() ([]slot, error) {
	var slots []slot
	for _, job := range s.report.Jobs {
		if len(job.attempts) == 0 || s.hasEnded(job.shard) {
			continue
		}
		for _, attempt := range job.attempts {
			last := job.shard.run.Log.LastOn(attempt.Slot)
			isLastOnSlot := attempt.Slot != "" && last != nil && last.Dir == attempt.Dir
			if attempt.Status != runlog.Running && !isLastOnSlot {
				continue
			}
			next, err := slotOf(job, attempt)
			if err != nil {
				return nil, err
			}
			slots = append(slots, next)
		}
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Or(a.shard-b.shard, cmp.Compare(a.Name, b.Name)) })
	return slots, nil
}

func (s *snapshot) hasEnded(shard *Shard) bool {
	return slices.ContainsFunc(s.folders, func(folder runs.Peeked) bool {
		return folder.Folder == shard.run && folder.Ended
	})
}

func slotOf(job *Job, attempt runs.Attempt) (slot, error) {
	s := slot{Name: attempt.Slot, Task: job.Task, Arm: job.Arm, Address: job.Address(), shard: job.shard.Index}
	var newest runs.Stage
	for _, stage := range attempt.Stages {
		if stage.Status == runlog.Running {
			s.Stage = stage.ID
		}
	}
	for _, stage := range attempt.Begun() {
		if job.shard.run.Has(stage.Dir, episode.JournalFile) {
			newest = stage
		}
	}
	if !newest.IsEpisode() {
		return s, nil
	}
	history, err := episode.Skim(job.shard.run.Path(newest.Dir))
	if err != nil {
		return s, err
	}
	soFar := history.Record()
	if name := soFar.LastScreenshot(); name != "" {
		s.Screenshot, _ = linkInPlace(job.shard, path.Join(newest.Dir, name))
		s.Steps, s.QuietSeconds = soFar.Steps, time.Since(soFar.EndedAt).Seconds()
	}
	return s, nil
}
