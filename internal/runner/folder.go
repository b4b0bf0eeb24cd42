package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cuaplan/cuaplan/internal/lang"
	"github.com/cuaplan/cuaplan/internal/record"
)

// defaultParent holds the runs that are given no folder.
const defaultParent = "runs"

// prepare takes the locks and, for a resumption, reads the folder. It returns the folder's seal if it has one.
func (r *runner) prepare() (string, error) {
	addresses, err := r.check(r.plan)
	if err != nil {
		return "", err
	}
	out := cmp.Or(r.Dir, filepath.Join(defaultParent, "NAME-TIME"))
	if err := record.RequireOutside(out, r.plan.OpenedPaths()); err != nil {
		return "", err
	}
	if err := r.lockSlots(addresses...); err != nil {
		return "", err
	}
	if r.dirAsNamed, err = r.makeFolder(); err != nil {
		return "", err
	}
	if r.Dir, err = filepath.Abs(r.dirAsNamed); err != nil {
		return "", err
	}
	if err := r.locks.take(r.Dir, "the folder "+r.dirAsNamed, readerLockTime); err != nil {
		return "", err
	}
	if r.Resume {
		return r.readEarlier()
	}
	return "", record.RequireEmpty(r.dirAsNamed)
}

func (r *runner) makeFolder() (dir string, err error) {
	switch {
	case r.Resume:
		if _, err := os.Stat(r.Dir); err != nil {
			return "", fmt.Errorf("there is no run to resume in %s", r.Dir)
		}
		return r.Dir, nil
	case r.Dir == "":
		dir, err = makeDefaultFolder(r.plan.Name)
	default:
		dir, err = r.Dir, os.MkdirAll(r.Dir, 0o755) // open makes the folder itself private
	}
	if err != nil {
		return "", fmt.Errorf("cannot make the run's folder: %w", err)
	}
	return dir, nil
}

// makeDefaultFolder makes runs/NAME-TIME, with a number after it if a run in the same second was first.
func makeDefaultFolder(name string) (string, error) {
	if err := os.MkdirAll(defaultParent, 0o755); err != nil {
		return "", err
	}
	name = lang.SafeName(name)
	base := filepath.Join(defaultParent, fmt.Sprintf("%.50s-%s", name, time.Now().UTC().Format("20060102T150405Z")))
	for dir, n := base, 2; ; dir, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}
