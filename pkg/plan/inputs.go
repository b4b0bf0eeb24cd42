package plan

import "github.com/cuaplan/cuaplan/internal/lang"

// Field is an input or an output, read from a struct field's tags:
//
//	plan:"NAME[,required][,optional][,path][,command][,private]"  default:"..."  enum:"a,b"  min:"..."  max:"..."  file:"..."  doc:"..."
//
// Its type is string, bool, int, float64, time.Duration, Path, Address, Program, Value, Condition, Declared, a Handle,
// a slice, a pointer (nil if left out) or a struct with such tags. An output may be of any type with json tags.
//
// optional leaves a handle input nil where no earlier stage gives one, and path lets a plan give a Stored input by
// its path. file names where in its folder the stage saves a text output that is too long for run.json.
// private keeps an output's text out of the messages that a public log shows.
// loose lets a resumed run change an input; to add it to an input changes the fingerprint of stored runs.
type Field = lang.Field

// Handle is a value that only a stage can make. Use a pointer type with a method HandleName() string.
// An input of that type which a plan leaves out is bound to the one earlier output of the type.
type Handle = lang.Handle

// Stored is a Handle that stands for a file or folder, so that a resumed run can open it again.
// It has the methods Path() string and Open(path string) error.
type Stored = lang.Stored

// Path is an input that names a file or folder which exists. A stage gets it absolute.
type Path = lang.Path

// Program is an input that is a host command: a program which exists, and its arguments.
type Program = lang.Program

// WrittenCommand is a command as the plan wrote it, which a public log may show. An untagged field of this type among
// a stage's inputs is set to its Program, or to its list that is tagged command.
type WrittenCommand = lang.WrittenCommand

// Address is an input that names a server which one run at a time may use. A stage gets it as a URL.
type Address = lang.Address

// Value is an input that takes anything. Its methods are Given, JSON and Handle.
type Value = lang.Value

// Condition is an input that is a bare expression which yields true or false. The stage's Check must pass it to
// Review.Condition, and its Run evaluates it with Holds.
type Condition = lang.Condition

// Vars are the names that a stage adds to a Condition. A struct is seen through its json tags.
type Vars = lang.Vars

// Declared is an input with which a plan adds outputs to a stage. Read takes them from a JSON object.
type Declared = lang.Declared

// Extra is the field of a stage's outputs that holds the Declared ones.
type Extra = lang.Extra
