package lang

import (
	"reflect"
)

// Handle is a value that only a stage can make. Use a pointer type. An input of that
// type which a plan leaves out is bound to the one earlier output of the type.
type Handle interface {
	// HandleName names the type for users. It is called on a nil pointer too.
	HandleName() string
}

// Stored is a handle that stands for a file or folder, so that a resumed run can open it again.
// An input tagged `plan:"NAME,path"` also takes the path of an earlier run's.
type Stored interface {
	Handle
	Path() string
	// Open fills a new, zero handle from path. It should be cheap: it runs when a plan is checked.
	Open(path string) error
}

var (
	handleType = reflect.TypeFor[Handle]()
	storedType = reflect.TypeFor[Stored]()
)
