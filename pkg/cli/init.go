package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cuaplan/cuaplan"
	"github.com/cuaplan/cuaplan/internal/plain"
)

func initCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the example plans and what they need; overwrites nothing",
		Example: `  cuaplan init
  cuaplan init my-experiments`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			files, err := app.starterFiles()
			if err != nil {
				return err
			}
			if err := dropPresent(dir, files); err != nil {
				return usageError{err}
			}
			for name, data := range files {
				if err := create(filepath.Join(dir, name), data); err != nil {
					return err
				}
			}
			fmt.Fprintf(app.stdout, "Wrote %s under plans/ and fixtures/. Next:\n  cuaplan run %s --dry-run\n",
				plain.Count(len(files), "file"),
				plain.Line(shellWord(filepath.Join(dir, "plans", "rename-folder.yaml"))))
			return nil
		},
	}
}

// starterFiles are the embedded files, with the schema of this binary's own stages.
func (a *app) starterFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(cuaplan.Starter, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = cuaplan.Starter.ReadFile(name)
		}
		return err
	})
	if err == nil {
		files["plans/plan.schema.json"], err = a.stages.Schema()
	}
	return files, err
}

// dropPresent removes the files that dir already has, and refuses if one of them differs.
func dropPresent(dir string, files map[string][]byte) error {
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		present, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil && bytes.Equal(present, files[name]) {
			delete(files, name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			differing = append(differing, name)
		}
	}
	if len(differing) > 0 {
		return fmt.Errorf("nothing was written, because %s already has other content in %s; name an empty folder",
			dir, plain.List(differing))
	}
	return nil
}

func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := os.FileMode(0o644)
	if bytes.HasPrefix(data, []byte("#!")) { // embedding drops the mode
		mode = 0o755
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
