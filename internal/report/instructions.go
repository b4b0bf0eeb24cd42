package report

import (
	"github.com/cuaplan/cuaplan/internal/episode"
	"github.com/cuaplan/cuaplan/internal/plain"
)

// readInstructions gives each row the instruction of its first episode.
func (r Report) readInstructions() error {
	for _, group := range r.Groups {
		for _, row := range group.Rows {
			instruction, err := row.firstInstruction()
			if err != nil {
				return err
			}
			row.Instruction = plain.Short(instruction, 200)
		}
	}
	return nil
}

func (r *Row) firstInstruction() (string, error) {
	for _, job := range r.jobs() {
		for _, label := range job.labels() {
			if job.hasJournal(label) {
				setup, err := episode.ReadSetup(job.shard.run.Path(label.episode.Dir))
				return setup.Instruction, err
			}
		}
	}
	return "", nil
}
