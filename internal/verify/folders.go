package verify

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/cuaplan/cuaplan/internal/builtin"
	"github.com/cuaplan/cuaplan/internal/contract"
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/preflight"
	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/internal/runlog"
	"github.com/cuaplan/cuaplan/pkg/trace"
)

// checkFolders finds a folder without its label, and a record that no stage of the run made.
func (a *audit) checkFolders() error {
	owned := map[string]bool{}
	for _, t := range a.tracks {
		for _, result := range t.Results {
			owned[result.Dir] = true
		}
	}
	label := record.Digest([]byte(record.TrainingUse + "\n"))
	var errs []error
	for _, dir := range a.run.Sums.Dirs() {
		ofStage := owned[dir] || a.ofEpisode(dir) && owned[path.Dir(dir)]
		if !a.hasRecord(dir) && dir != "." && !a.ofEpisode(dir) || !ofStage && isWithin(dir, owned) {
			continue // a command may keep what it likes in the run's folder, and even copy a record into a stage's
		}
		if a.run.Sums.Of(path.Join(dir, record.NoTrainingFile)) != label {
			errs = append(errs, fmt.Errorf("%s: its %s is missing or changed", dir, record.NoTrainingFile))
		}
		if !owned[dir] && dir != "." && !a.ofEpisode(dir) {
			errs = append(errs, fmt.Errorf("%s: it holds a record, but is the folder of no stage in %s",
				dir, runlog.RunFile))
		}
	}
	return errors.Join(errs...)
}

// isWithin says that one of the folders holds dir, at any depth.
func isWithin(dir string, folders map[string]bool) bool {
	parent := path.Dir(dir)
	return parent != "." && (folders[parent] || isWithin(parent, folders))
}

func (a *audit) hasRecord(dir string) bool {
	records := []string{builtin.IdentityFile, contract.FileName, preflight.FileName,
		episode.RecordFile, episode.VerdictFile, trace.RecordFile}
	return slices.ContainsFunc(records, func(name string) bool { return a.run.Has(dir, name) })
}

// ofEpisode says that dir holds the screenshots or the bundle of an episode.
func (a *audit) ofEpisode(dir string) bool {
	name := path.Base(dir)
	return (name == episode.ScreenshotsDir || name == episode.BundleDir) &&
		a.run.Has(path.Dir(dir), episode.JournalFile)
}

// maxReadBytes is far above the largest record, which is the traj.jsonl of the longest episode.
const maxReadBytes = 256 << 20

func (a *audit) read(dir, name string) ([]byte, error) {
	data, err := record.ReadLimited(a.run.Path(dir, name), maxReadBytes)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return data, nil
}

// screenshotName matches the names that an episode gives its images.
var screenshotName = regexp.MustCompile(`^\d+\.(png|jpg|sent\.png)$`)

// noOthers finds a file in one of an episode's folders that is not among those which its journal gives.
// A checker may leave its own beside the screenshots, if it cannot be taken for one.
func (a *audit) noOthers(dir, folder string, given iter.Seq[string]) error {
	known := slices.Collect(given)
	for name := range a.run.Sums.In(path.Join(dir, folder)) {
		allowed := name == record.NoTrainingFile || folder == episode.ScreenshotsDir && !screenshotName.MatchString(name)
		if inner := path.Join(folder, name); !allowed && !slices.Contains(known, inner) {
			return fmt.Errorf("%s does not follow from the journal", inner)
		}
	}
	return nil
}

// sameFiles compares files with the digests that the journal gives for them.
func (a *audit) sameFiles(dir string, digests map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		if !a.run.Has(dir, name) {
			return fmt.Errorf("%s is missing", name)
		} else if a.run.Sums.Of(path.Join(dir, name)) != digests[name] {
			return fmt.Errorf("%s is not what the journal gives", name)
		}
	}
	return nil
}

// sameRecord compares a file with the bytes that were derived for it, but for the wording of its prose.
func (a *audit) sameRecord(dir, name string, derived []byte, prose ...string) error {
	err := a.sameFiles(dir, map[string]string{name: record.Digest(derived)})
	if err != nil && len(prose) > 0 {
		if stored, _ := a.read(dir, name); stored != nil && episode.SameFacts(stored, derived, prose...) {
			return nil
		}
	}
	return err
}
