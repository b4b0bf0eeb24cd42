package trace

// What the reader refuses. A bundle of 200,000 actions is 500 MB of files and 250 MB of rows.
const (
	maxFiles       = 10_000
	maxFolderDepth = 32
	maxBundleBytes = 2 << 30
	maxPieceBytes  = 16 << 20 // one row, all of a JSON file that is outside its rows, or one source module or README
	maxDepth       = 256
	maxOpenNames   = 100_000 // in one object and those around it
	maxStubBytes   = 8 << 10
	maxSearchBytes = 4 << 30 // each module's size times its anchors, summed
)

// maxKeptBytes bounds the rows of all tables, as held in memory. It is a variable so that a test need not fill it.
var maxKeptBytes int64 = 700 << 20

const tooLarge = "the bundle is too large: %s; split it by episode, and keep nothing else in its folder"

// pastLimit is input that may be well formed, but is more than the reader takes.
type pastLimit string

func (p pastLimit) Error() string { return string(p) }

const (
	errTooManyFiles   pastLimit = "it has more than 10,000 files and folders"
	errFoldersTooDeep pastLimit = "its folders are nested more than 32 deep"
	errTooManyBytes   pastLimit = "its files come to more than 2 GiB"
	errPieceTooLarge  pastLimit = "one row, or what the file holds outside its rows, is larger than 16 MiB"
	errTooDeep        pastLimit = "lists and objects are nested more than 256 deep"
	errTooManyNames   pastLimit = "an object and those around it have more than 100,000 names"
	errTooMuchKept    pastLimit = "the rows need more than 700 MiB of memory"
)
