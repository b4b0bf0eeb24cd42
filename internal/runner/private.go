package runner

import (
	"github.com/cuaplan/cuaplan/internal/plain"
	"github.com/cuaplan/cuaplan/internal/runlog"
)

// keepPrivate leaves a result with a message that a public log may show. The whole of it becomes the detail.
func keepPrivate(result *runlog.Result) {
	if public := plain.Public(result.Message, "(detail in "+runlog.RunFile+")"); public != result.Message {
		result.Message, result.Detail = public, plain.Unmarked(result.Message)
	}
}
