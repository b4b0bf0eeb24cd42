package trace

import (
	"context"
	"sync"
)

// Validate reads the bundle in dir and runs every check.
// A bundle that is malformed or false gives a blocked record, and no error.
func Validate(ctx context.Context, dir string) (Record, error) { return new(Batch).Validate(ctx, dir) }

// Batch validates bundles for several goroutines, in little more memory than the largest bundle needs.
// The zero value is ready.
type Batch struct{ large sync.Mutex }

// Validate is the function Validate, except that large bundles take turns.
func (b *Batch) Validate(ctx context.Context, dir string) (Record, error) {
	files, err := openFolder(dir)
	if err != nil {
		return Record{}, err
	}
	defer files.close()
	if files.isLarge() {
		b.large.Lock()
		defer b.large.Unlock()
	}
	bundle, err := load(ctx, files)
	if err != nil {
		return Record{}, err
	}
	return bundle.Record(&Findings{}), nil
}
