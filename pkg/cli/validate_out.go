package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

// recordFolders refuses a wrong call of validate, and gives the folder for each bundle's record, or
// nil if out is empty.
func recordFolders(bundles []string, out string) ([]string, error) {
	for _, dir := range bundles {
		if err := new(stages.Bundle).Open(dir); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no folder %s; name a bundle's folder", dir)
		} else if err != nil {
			return nil, err
		}
	}
	if out == "" {
		return nil, nil
	}
	if err := errors.Join(record.RequireOutside(out, bundles), record.RequireEmpty(out)); err != nil {
		return nil, err
	}
	if len(bundles) == 1 {
		return []string{out}, nil
	}
	folders, taken := make([]string, len(bundles)), map[string]int{strings.ToLower(record.NoTrainingFile): 1}
	for i, dir := range bundles {
		full, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		folders[i] = filepath.Join(out, freeName(filepath.Base(full), taken))
	}
	// Made here, so that the writers do not each make it.
	return folders, record.MakeDir(out)
}

// freeName gives name, name-2, name-3 and so on. It ignores case, as some file systems do.
func freeName(name string, taken map[string]int) string {
	key := strings.ToLower(name)
	if taken[key]++; taken[key] == 1 {
		return name
	}
	return freeName(name+"-"+strconv.Itoa(taken[key]), taken)
}
