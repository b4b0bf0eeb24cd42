package runlog

import "cmp"

// OnPath starts the path of a program that is looked up on the PATH.
const OnPath = "PATH:"

// AddProgram puts a file of the stage's host command on record.
func (r *Result) AddProgram(name, path, digest string) {
	if r.Programs == nil {
		r.Programs, r.ProgramPaths = map[string]string{}, map[string]string{}
	}
	if r.Programs[name] = digest; path != name {
		r.ProgramPaths[name] = path
	}
}

// ProgramPath says where one of Programs was found. A relative path starts from the plan's folder.
func (r Result) ProgramPath(name string) string { return cmp.Or(r.ProgramPaths[name], name) }
