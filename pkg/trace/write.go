package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuaplan/cuaplan/internal/record"
)

// Tables is a whole bundle, to be written. The writer adds the labels and the format's version, and judges nothing.
type Tables struct {
	Manifest     Manifest
	Protocol     Protocol
	Policy       Policy
	Episodes     []Episode
	Observations []Observation
	Actions      []Action
	Verdicts     []Verdict
	Transitions  []Transition
	Recoveries   []Recovery
	Replays      []Replay
	// Outcomes gives no file when it is empty.
	Outcomes []Outcome
}

// labelled is a file's content under the labels that every record has.
type labelled[T any] struct {
	record.Header
	Content T `json:",embed"`
}

// labelledManifest has the labels one by one, because a manifest's schema_version is a name and not a number.
type labelledManifest struct {
	Manifest
	TrainingUse string  `json:"training_use"`
	Claim       *string `json:"claim"`
}

type outcomesFile struct {
	record.Header
	Outcomes []Outcome `json:"task_outcomes"`
}

// Encode gives each file's bytes by its name: the same bytes for the same tables.
func Encode(t Tables) (map[string][]byte, error) {
	header := newHeader(t.Manifest.Mock)
	t.Manifest.SchemaVersion = FormatVersion
	contents := map[string]any{
		ManifestFile:     labelledManifest{Manifest: t.Manifest, TrainingUse: header.TrainingUse},
		ProtocolFile:     labelled[Protocol]{header, t.Protocol},
		PolicyFile:       labelled[Policy]{header, t.Policy},
		EpisodesFile:     tableFile(header, episodeTable, t.Episodes),
		ObservationsFile: tableFile(header, observationTable, t.Observations),
		ActionsFile:      tableFile(header, actionTable, t.Actions),
		VerdictsFile:     tableFile(header, verdictTable, t.Verdicts),
		TransitionsFile:  tableFile(header, transitionTable, t.Transitions),
		RecoveriesFile:   tableFile(header, recoveryTable, t.Recoveries),
		ReplaysFile:      tableFile(header, replayTable, t.Replays),
	}
	if len(t.Outcomes) > 0 {
		contents[OutcomesFile] = outcomesFile{header, sortedOutcomes(t.Outcomes)}
	}
	files := make(map[string][]byte, len(contents))
	for name, content := range contents {
		data, err := record.Encode(content)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", name, err)
		}
		files[name] = data
	}
	return files, nil
}

func tableFile[T any](header record.Header, table *tableKind, rows []T) labelled[map[string][]T] {
	return labelled[map[string][]T]{header, map[string][]T{table.key: rows}}
}

// sortedOutcomes makes the file the same whichever checker answered first.
func sortedOutcomes(outcomes []Outcome) []Outcome {
	byID := func(a, b Outcome) int { return strings.Compare(a.ID, b.ID) }
	return slices.SortedStableFunc(slices.Values(outcomes), byID)
}

// Write puts a bundle in dir, with its NO_TRAINING_USE.
func Write(dir string, t Tables) error {
	files, err := Encode(t)
	if err != nil {
		return err
	}
	return record.WriteFiles(dir, files)
}

// AddOutcome adds a row to the outcomes of a bundle that Write made, in place of any with its id.
// It touches no other file, and this one is then what Encode gives for those outcomes.
func AddOutcome(dir string, mock bool, outcome Outcome) error {
	path := filepath.Join(dir, OutcomesFile)
	file, err := record.Read[outcomesFile](path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	others := slices.DeleteFunc(file.Outcomes, func(o Outcome) bool { return o.ID == outcome.ID })
	return record.WriteJSON(path, outcomesFile{newHeader(mock), sortedOutcomes(append(others, outcome))})
}

// newHeader labels a bundle's outcomes and a validation record. Both are still in their first format.
func newHeader(mock bool) record.Header { return record.NewHeader(mock).InVersion(1) }
