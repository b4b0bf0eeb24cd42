package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/cuaplan/cuaplan/internal/record"
)

// The folders beside the page. They hold copies, so that a report can be moved or sent without its run.
const (
	jobsDir        = "jobs"
	screenshotsDir = "screenshots"
	indexFile      = jobsDir + "/index.js"
)

const ownerOnly = 0o600

// index is what the page loads when the first episode is opened: every job, without its steps.
type index struct {
	record.Header
	Tasks []listedTask `json:"tasks"`
}

type listedTask struct {
	Name  string      `json:"name"`
	Title string      `json:"title"`
	Jobs  []listedJob `json:"jobs"`
}

type listedJob struct {
	Name     string        `json:"name"`
	File     string        `json:"file"`
	Arm      string        `json:"arm"`
	Repeat   int           `json:"repeat"`
	Baseline bool          `json:"baseline"`
	Replays  []replayLabel `json:"replays"`
}

// jobFile is what the page loads when a job is opened.
type jobFile struct {
	record.Header
	Replays []replay `json:"replays"`
}

// file is named by a digest, because a job's key comes from a record, which could make it any path.
func (j *Job) file() string { return jobsDir + "/" + record.Digest([]byte(j.name()))[:20] + ".js" }

// index also gives each job by the name of its file.
func (r Report) index() (index, map[string]*Job) {
	all, byFile := index{Header: r.Header}, map[string]*Job{}
	for _, group := range r.Groups {
		for _, row := range group.Rows {
			task := listedTask{Name: row.Name, Title: row.Title()}
			for _, job := range append(row.jobs(), row.baseline...) {
				listed := listedJob{job.name(), job.file(), job.Arm, job.Repeat, job.inBaseline, job.labels()}
				task.Jobs, byFile[listed.File] = append(task.Jobs, listed), job
			}
			all.Tasks = append(all.Tasks, task)
		}
	}
	return all, byFile
}

// asScript wraps data as a script, the one kind of file that a page opened from disk may load.
func asScript[T any](data T) ([]byte, error) {
	encoded, err := json.Marshal(data,
		jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	return fmt.Appendf(nil, "loaded(%s);\n", encoded), err
}

func (j *Job) script(header record.Header, link linker) ([]byte, error) {
	replays, err := j.replays(link)
	if err != nil {
		return nil, err
	}
	script, err := asScript(jobFile{header, replays})
	if j.shard != nil {
		script = []byte(j.shard.hideAccounts(string(script)))
	}
	return script, err
}

// writeJobs saves the index, each job's file and the screenshots.
func writeJobs(ctx context.Context, report Report, outDir string) error {
	for _, dir := range []string{"", jobsDir, screenshotsDir} {
		if err := record.MakeDir(filepath.Join(outDir, dir)); err != nil {
			return err
		}
	}
	save := func(name string, script []byte, err error) error {
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(outDir, name), script, ownerOnly)
	}
	index, jobs := report.index()
	writers, stopped := errgroup.WithContext(ctx)
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for name, job := range jobs {
		writers.Go(func() error {
			if err := stopped.Err(); err != nil {
				return err
			}
			script, err := job.script(report.Header, copyInto(outDir))
			return save(name, script, err)
		})
	}
	script, err := asScript(index)
	return cmp.Or(writers.Wait(), save(indexFile, script, err))
}

// copyInto names each copy by its digest, so that equal pictures are stored once.
func copyInto(outDir string) linker {
	return func(shard *Shard, name string) (string, error) {
		digest := shard.run.Sums.Of(name)
		if digest == "" {
			return "", nil
		}
		copied := path.Join(screenshotsDir, digest+".png")
		if err := copyOnce(shard.run.Path(name), filepath.Join(outDir, copied)); err != nil {
			return "", fmt.Errorf("copying a screenshot into the report: %w", err)
		}
		return copied, nil
	}
}

func copyOnce(source, target string) error {
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	from, err := os.Open(source)
	if err == nil {
		defer from.Close()
		_, err = io.Copy(to, from)
	}
	return errors.Join(err, to.Close())
}
