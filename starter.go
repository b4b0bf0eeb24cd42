// Package cuaplan holds the example plans and their fixtures, for `cuaplan init`.
package cuaplan

import "embed"

// Starter is the folders plans and fixtures.
//
//go:embed plans fixtures
var Starter embed.FS
