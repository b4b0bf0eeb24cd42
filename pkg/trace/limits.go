package trace

// What the reader refuses. A bundle of 200,000 actions is 500 MB of files and 280 MB of rows.
const (
	maxFiles       = 10_000
	maxBundleBytes = 2 << 30
	maxPieceBytes  = 16 << 20 // one row, all of a JSON file that is outside its rows, or one source module or README
	maxDepth       = 256
	maxAnchors     = 1000 // of one source module
)

// maxKeptBytes bounds the rows of all tables, as held in memory. It is a variable so that a test need not fill it.
var maxKeptBytes int64 = 700 << 20
