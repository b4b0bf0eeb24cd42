package report

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/record"
)

// Handler serves the page and what it loads, under the names that a report's folder gives them.
// It asks for no secret. A file that cannot be read is told to complain.
func (l *Live) Handler(complain func(error)) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern, mediaType string, content func(*http.Request) ([]byte, error)) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			switch data, err := content(r); {
			case errors.Is(err, errNotServed):
				http.NotFound(w, r)
			case err != nil:
				complain(err)
				http.Error(w, "The run's folder cannot be read.", http.StatusInternalServerError)
			default:
				w.Header().Set("Content-Type", mediaType)
				_, _ = w.Write(data) // the reader may have left
			}
		})
	}
	const script = "text/javascript; charset=utf-8"
	handle("/{$}", "text/html; charset=utf-8", func(*http.Request) ([]byte, error) {
		now, _ := l.current() // the page asks for the news at once, and they carry the error
		return now.page, nil
	})
	handle("/news.js", script, func(*http.Request) ([]byte, error) { return l.news() })
	handle("/"+indexFile, script, func(*http.Request) ([]byte, error) { return l.last().index, nil })
	handle("/"+jobsDir+"/{file}", script, func(r *http.Request) ([]byte, error) {
		now := l.last()
		job := now.jobs[jobsDir+"/"+r.PathValue("file")]
		if job == nil {
			return nil, errNotServed
		}
		return job.script(now.report.Header, linkInPlace)
	})
	handle("/"+screenshotsDir+"/{name...}", "image/png", func(r *http.Request) ([]byte, error) {
		return l.last().screenshot(r.PathValue("name"))
	})
	return mux
}

var errNotServed = errors.New("no such file is served")

// news is what the page asks for every few seconds.
func (l *Live) news() ([]byte, error) {
	now, errRun := l.current()
	slots, errSlots := now.slots()
	news := struct {
		record.Header
		Version string `json:"version"`
		Slots   []slot `json:"slots"`
		Trouble string `json:"trouble"`
	}{Header: now.report.Header, Version: now.version, Slots: slots}
	if err := errors.Join(errRun, errSlots); err != nil {
		news.Trouble = err.Error()
	}
	return asScript(news)
}

// servedName tells apart the same name in two shards.
func servedName(shard *Shard, name string) string { return strconv.Itoa(shard.Index) + "/" + name }

// linkInPlace points at a screenshot where it lies.
func linkInPlace(shard *Shard, name string) (string, error) {
	if !shard.run.Has(name) {
		return "", nil
	}
	return (&url.URL{Path: screenshotsDir + "/" + servedName(shard, name)}).EscapedPath(), nil
}

var screenshotName = regexp.MustCompile(`^(.+)/` + episode.ScreenshotsDir + `/[0-9]+\.png$`)

// screenshot reads only a regular file among the screenshots of an episode that the journal lists.
// The root keeps a link on the way from leading out of the run's folder.
func (s *snapshot) screenshot(served string) ([]byte, error) {
	match := screenshotName.FindStringSubmatch(served)
	if match == nil {
		return nil, errNotServed
	}
	_, name, _ := strings.Cut(served, "/")
	shard := s.episodes[match[1]]
	if shard == nil || !shard.run.Has(name) {
		return nil, errNotServed
	}
	root, err := os.OpenRoot(shard.run.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, errNotServed
	}
	return data, nil
}
