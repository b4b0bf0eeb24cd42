package episode

import (
	"path/filepath"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// VerdictFile is the name of a checker's record.
const VerdictFile = "checker.json"

// Verdict is a checker.json: a checker's answer on whether the task is done.
type Verdict struct {
	record.Header
	// EpisodeID is set by SaveVerdict. A control, which runs before any episode, has none.
	EpisodeID string  `json:"episode_id,omitempty"`
	Control   bool    `json:"control"`
	Passed    bool    `json:"passed"`
	Score     float64 `json:"score"`
	// Evidence is what the checker gave as its reason, or what a guest command printed.
	Evidence string `json:"evidence"`
	// Where is "host" or "guest".
	Where      string   `json:"where"`
	Command    []string `json:"command"`
	PassesWhen string   `json:"passes_when,omitempty"`
	ExitCode   int      `json:"exit_code"`
}

// SaveVerdict writes v into checkerDir and adds it to the bundle of the episode in episodeDir,
// which a control leaves empty.
func SaveVerdict(episodeDir, checkerDir string, v Verdict) error {
	path := filepath.Join(checkerDir, VerdictFile)
	if v.Control {
		return record.WriteJSON(path, v)
	}
	episode, err := Read(episodeDir)
	if err != nil {
		return err
	}
	v.EpisodeID = episode.ID
	outcome, err := episode.outcome(CheckerName(episodeDir, checkerDir), v)
	if err != nil {
		return err
	}
	if err := record.WriteJSON(path, v); err != nil {
		return err
	}
	return trace.AddOutcome(filepath.Join(episodeDir, BundleDir), episode.Mock, outcome)
}

// CheckerName tells apart the checkers of one episode: the stage's id, if it stands beside the episode's stage.
func CheckerName(episodeDir, checkerDir string) string {
	name, _ := filepath.Rel(filepath.Dir(episodeDir), checkerDir) // both are in one run's folder
	return filepath.ToSlash(name)
}

// outcome is a verdict's row in the bundle. Whatever the desktop shows,
// an episode that ended in a failure did not pass.
func (r Record) outcome(checker string, v Verdict) (trace.Outcome, error) {
	whole, err := record.Encode(v)
	outcome := trace.Outcome{
		ID: r.ID + ".outcome." + checker, EpisodeID: r.ID, Checker: checker, Ending: string(r.Ending),
		EvidenceDigest: "sha256:" + r.digest(string(whole)), BodyRedacted: true,
	}
	if r.Ending.Counts() == ByChecker {
		outcome.Passed, outcome.Score = v.Passed, &v.Score
	}
	return outcome, err
}

// ReadVerdict loads the checker.json in checkerDir.
func ReadVerdict(checkerDir string) (Verdict, error) {
	return record.Read[Verdict](filepath.Join(checkerDir, VerdictFile))
}
